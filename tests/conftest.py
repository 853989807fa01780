import pytest

from model_export.build import Source, build_bundle
from model_export.synthetic import write_random_modernbert
from rastaserver.model.store import obtain_bundle


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="Exit with 1 if any test was skipped.")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--fail-on-skip"):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A transformers folder: a random ModernBERT of 4 layers and 64 channels, with a byte-level tokenizer."""
    folder = tmp_path_factory.mktemp("tiny-checkpoint")
    return write_random_modernbert(folder, layers=4, hidden=64, heads=2, vocabulary=448, window=16)


@pytest.fixture(scope="session")
def tiny_bundle(tiny_checkpoint, tmp_path_factory):
    """The tiny checkpoint as an int8 bundle without heads. Its exit layer is 3."""
    return build_bundle(
        Source(tiny_checkpoint, "random"), tmp_path_factory.mktemp("bundles") / "tiny", name="tiny"
    )


@pytest.fixture(scope="session")
def real_bundle():
    """The default model, from the user's cache; the first use downloads and builds it."""
    return obtain_bundle(None)
