import pytest

from model_training.corpus.rows import LANGUAGES, Row, write_rows
from model_training.sources import read_exercises


@pytest.fixture(scope="package")
def corpus(tmp_path_factory):
    """A few exercises in each language. A comment before each gives search something to describe it."""
    folder = tmp_path_factory.mktemp("corpus")
    for language in LANGUAGES:
        codes = read_exercises(language)[:24]
        if language == "r":
            functions = [code for code in read_exercises("r") if "<- function" in code.partition("\n")[0]]
            codes = [f"# Solves exercise number {n}\n{code}" for n, code in enumerate(functions[:24])]
        rows = [Row(language, "own", f"{n}", "teaching", code) for n, code in enumerate(codes)]
        write_rows(folder, language, "train", rows[:12])
        write_rows(folder, language, "test", rows[12:])
    return folder
