import pytest

from rastaserver.model.model import Model


@pytest.fixture(scope="package")
def model(real_bundle):
    return Model(real_bundle)


@pytest.fixture
def passes(model, monkeypatch):
    """The names of the runtime's calls, as they are made."""
    calls = []
    for name in ("states", "predict"):
        run = getattr(model.runtime, name)
        monkeypatch.setattr(model.runtime, name, lambda *args, n=name, run=run: calls.append(n) or run(*args))
    return calls
