import warnings

import pytest
from index.harbour import Harbour

from hyperslice import FetchOptions, index_add, index_update


@pytest.fixture
def harbour(serve):
    return Harbour(serve)


def _quietly(function):
    def call(*sources, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            return function(*sources, **{"fetch": FetchOptions(delay=0, retries=0)} | options)

    return call


@pytest.fixture
def add():
    return _quietly(index_add)


@pytest.fixture
def update():
    return _quietly(index_update)


@pytest.fixture
def model(tmp_path):
    """A folder with a model that knows that a puppy is like dogs."""
    from tiny_models import onnx_files

    (folder := tmp_path / "model").mkdir()
    for name, data in onnx_files().items():
        (folder / name).write_bytes(data)
    return str(folder)
