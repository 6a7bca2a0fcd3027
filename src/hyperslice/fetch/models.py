"""Loading an embedding model, once for a whole process."""

import os
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

from hyperslice.core.errors import HypersliceError
from hyperslice.core.options import TRUTH
from hyperslice.core.settings import load_settings
from hyperslice.core.threads import start_thread
from hyperslice.fetch.model_hub import MODELS, Download, ModelFiles, local_model

if TYPE_CHECKING:
    from hyperslice.passages.embeddings import Encoder

_LOADING = Lock()


class ModelError(HypersliceError):
    """The model cannot be had or used."""


def has_runtime() -> bool:
    """The runtime is left out of the install on platforms that have no build of it."""
    return all(map(find_spec, ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")))


def model_name(choice: bool | str | None, *languages: str | None) -> str:
    """The model that the user named, or else the one that knows these languages. A folder's name is made absolute."""
    if isinstance(choice, str):
        return (
            os.path.abspath(folder)
            if choice not in MODELS and os.path.isdir(folder := os.path.expanduser(choice))
            else choice
        )
    return "english" if set(languages) <= {"en", None} else "multilingual"


def semantic_by_default() -> bool:
    """The setting `semantic = false` holds in every front end."""
    return TRUTH.get(str(load_settings().get("semantic", "find")).lower(), True)


def is_at_hand(name: str) -> bool:
    return has_runtime() and local_model(name) is not None


def ready_encoder(name: str, *, asked: bool) -> "Encoder":
    """The model, downloaded if need be. Unless it was `asked` for, a download that failed lately is not repeated."""
    try:
        if not has_runtime():
            raise HypersliceError("ONNX Runtime is not installed")
        if (files := local_model(name)) is None:
            download = Download(name)
            if download.failed_lately() and not asked:
                raise HypersliceError("it could not be downloaded a short while ago; --semantic tries again")
            files = download.run()
        return load_encoder(files)
    except Exception as error:  # whatever is wrong with a model, words still serve
        raise ModelError(f"the model '{name}' cannot be used: {getattr(error, 'strerror', None) or error}") from None


def load_encoder(files: ModelFiles) -> "Encoder":
    with _LOADING:
        return _encoder(files)


@lru_cache(2)
def _encoder(files: ModelFiles) -> "Encoder":
    from hyperslice.passages.embeddings import Encoder

    return Encoder(*files)


def warm_up(name: str = "english") -> None:
    """Start to load a model that is on this machine, so that a search need not wait for it."""

    def load() -> None:
        with suppress(Exception):  # the search that needs it says what is wrong
            if has_runtime() and (files := local_model(name)):
                load_encoder(files)

    start_thread(load, finish=True)
