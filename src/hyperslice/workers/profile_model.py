"""The embedding model of a profile, which goes by words alone wherever that cannot be had."""

from contextlib import suppress

from hyperslice.core.errors import HypersliceError
from hyperslice.core.events import Notice, Remark
from hyperslice.fetch.models import ModelError, is_at_hand, model_name, ready_encoder, semantic_by_default
from hyperslice.learn.meanings import PageEmbedder
from hyperslice.learn.profile import Profile


def embedder_for(profile: Profile, choice: bool | str | None) -> tuple[PageEmbedder | None, list[Notice]]:
    """The model that the user named, else the profile's own, else the English one. It may have to be downloaded."""
    if not (semantic_by_default() if choice is None else choice):
        return None, []
    try:
        return _embedder(
            model_name(choice) if isinstance(choice, str) else profile.model or "english", asked=bool(choice)
        ), []
    except ModelError as error:
        return None, [(Notice if choice else Remark)(f"going on by words alone: {error}")]


def embedder_at_hand(profile: Profile) -> PageEmbedder | None:
    """For a change that makes no request."""
    with suppress(HypersliceError):
        if (profile.model or semantic_by_default()) and is_at_hand(name := profile.model or "english"):
            return _embedder(name, asked=False)
    return None


def _embedder(name: str, *, asked: bool) -> PageEmbedder:
    encoder = ready_encoder(name, asked=asked)
    return PageEmbedder(name, lambda texts: (one.vector for one in encoder.encode(texts)), encoder.multilingual)
