import json
import sqlite3
import sys
from contextlib import closing

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from typer.testing import CliRunner

from model_export.build import Source as Checkpoint
from model_export.build import build_bundle
from model_export.errors import UserError
from rastaserver.classroom.search import index as index_module
from rastaserver.classroom.search.encoder import Encoder
from rastaserver.classroom.search.functions import functions_of
from rastaserver.classroom.search.index import Index
from rastaserver.classroom.search.wording import query_text, words_of
from rastaserver.cli.main import app
from rastaserver.model.store import obtain_search_bundle
from rastaserver.text.document import Document
from rastaserver.text.source import Source

PYTHON = """import json

def load(path):
    with open(path) as file:
        return json.load(file)

def mean(values):
    return sum(values) / len(values)
"""
JAVA = """class Text {
    static boolean isPalindrome(String s) {
        return new StringBuilder(s).reverse().toString().equals(s);
    }
}
"""
R = "draw <- function(x) {\n  hist(x, col = 'grey')\n}\n"


@pytest.fixture(autouse=True)
def index_file(tmp_path, monkeypatch):
    monkeypatch.setattr(index_module, "home", lambda: tmp_path / "home")
    return tmp_path / "home" / "search-index.sqlite"


@pytest.fixture(scope="module")
def tiny_encoder(tiny_checkpoint, tmp_path_factory):
    source = Checkpoint(tiny_checkpoint, "random", embeds_only=True)
    return build_bundle(source, tmp_path_factory.mktemp("search") / "tiny", name="tiny")


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    for name, text in {"stats.py": PYTHON, "Text.java": JAVA, "plot.R": R}.items():
        (folder / name).write_text(text)
    return folder


def search(*arguments):
    return CliRunner().invoke(app, ["search", *map(str, arguments)], catch_exceptions=False)


def described(text, language):
    return [(each.owner, each.name, each.summary) for each in functions_of(Document(text, language))]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "python",
            'x = 1  # Not this.\ndef f():\n    r"""Does é.\n\n    More."""\n    def inner(): pass\n'
            "class A:\n    # Does g\n    # well.\n    @property\n    def g(self): pass\n",
            [("", "f", "Does é."), ("A", "g", "Does g well.")],
        ),
        (
            "java",
            "class A {\n  // Stray.\n\n  A() {}\n  /**\n   * Counts <b>all</b>.\n   * @param n size\n   */\n"
            "  @Override\n  int count(int n) { return n; }\n}\n",
            [("A", "A", ""), ("A", "count", "Counts all .")],
        ),
        (
            "r",
            "#' Adds one\n#' @export\nadd.one <- function(x) sapply(x, function(y) y + 1)\n",
            [("", "add.one", "Adds one")],
        ),
    ],
)
def test_functions_and_their_documentation(language, text, expected, line_break):
    assert described(text.replace("\n", line_break), language) == expected


def test_a_docstring_is_no_part_of_the_code():
    [function] = functions_of(Document('def f():\n    """Secret."""\n    return "kept"\n', "python"))
    assert "Secret" not in function.code and "kept" in function.code


def test_wording():
    assert words_of("parseHTTPHeader max_größe") == ["parse", "http", "header", "max", "größe"]
    assert query_text("sort a list in Python3") == "sort a list"
    assert query_text("java") == "java"


def test_spelling_finds_a_function_by_part_of_its_name(tiny_encoder):
    sources = {"a": Source.script(PYTHON, "python"), "b": Source.script(JAVA, "java")}
    [hit] = Index(Encoder(tiny_encoder), sources).search("palindromic words", 1, lexical_share=1)
    assert hit.entry.title == "Text.isPalindrome"


def test_only_new_functions_are_encoded_again(tiny_encoder, monkeypatch):
    encoder, encoded = Encoder(tiny_encoder), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda text: encoded.append(text.split(":")[0]) or encode(text))
    for text in (PYTHON, PYTHON, "\n" + PYTHON.replace("sum(", "max(")):
        Index(encoder, {"a": Source.script(text, "python")})
    assert encoded == ["load", "mean", "mean"]
    encoder.identity += "another model"
    Index(encoder, {"a": Source.script(PYTHON, "python")})
    assert encoded[3:] == ["load", "mean"]


def test_a_damaged_index_changes_no_result(tiny_encoder, project, index_file, caplog):
    before = search("mean", project, "--model", tiny_encoder.path).stdout
    index_file.write_bytes(b"not a database" * 100)
    assert search("mean", project, "--model", tiny_encoder.path).stdout == before
    assert "rebuilds it" in caplog.text
    assert search("mean", project, "--model", tiny_encoder.path).stdout == before
    assert index_file.read_bytes().startswith(b"SQLite")


def test_entries_that_are_not_used_expire(tiny_encoder, index_file):
    encoder = Encoder(tiny_encoder)
    Index(encoder, {"a": Source.script(PYTHON, "python")})
    with closing(sqlite3.connect(index_file, isolation_level=None)) as database:
        database.execute("UPDATE results SET used = used - 100")
        Index(encoder, {"a": Source.script(R, "r")})
        assert database.execute("SELECT count(*) FROM results").fetchone() == (2,)


def test_json_for_a_file_of_queries_past_bad_files(tiny_encoder, project, tmp_path):
    (project / "binary.py").write_bytes(b"\0")
    (project / "latin.py").write_bytes(b"def f(:\n  pass\n# caf\xe9\ndef g(): return '\xe9'\n")
    (tmp_path / "queries").write_bytes(b"one\r\n\r\ntwo words\r\n")
    options = [
        "--queries",
        tmp_path / "queries",
        "--top",
        3,
        "--format",
        "json",
        "--model",
        tiny_encoder.path,
    ]
    result = search(project, project / "stats.py", *options)
    hits = json.loads(result.stdout)
    assert [hit["query"] for hit in hits] == ["one"] * 3 + ["two words"] * 3
    assert hits[0].keys() == {"query", "path", "line", "score"}
    assert hits[0]["score"] >= hits[1]["score"] >= hits[2]["score"]
    assert len({(hit["path"], hit["line"]) for hit in hits[:3]}) == 3
    assert "binary.py: not searched" in result.stderr


def test_a_notebooks_function_has_a_cell(tiny_encoder, tmp_path):
    cells = [{"cell_type": "markdown", "source": "Hello"}, {"cell_type": "code", "source": "\ndef f(): pass"}]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    assert "a.ipynb:cell 2:2  f" in search("f", tmp_path, "--model", tiny_encoder.path).stdout


def test_mistakes_name_their_remedy(tiny_encoder, tiny_bundle, project, tmp_path):
    (tmp_path / "script.py").write_text("x = 1")
    for arguments, message in [
        ([], "no query"),
        (["two", "words"], "in quotes"),
        (["--queries", tmp_path / "absent"], "Cannot read the queries"),
        (["mean", tmp_path / "script.py", "--model", tiny_encoder.path], "no functions"),
        (["mean", project, "--model", tiny_bundle.path], "not made for search"),
    ]:
        with pytest.raises(UserError, match=message):
            search(*arguments)


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("average of some numbers", "stats.py:7"),
        ("read settings from disk", "stats.py:3"),
        ("does a word read the same backwards", "Text.java:2"),
        ("plot the distribution", "plot.R:1"),
    ],
)
def test_descriptions_find_functions_that_do_not_use_their_words(project, query, place):
    assert f"{project / place} " in search(query, project, "--top", 1).stdout


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "rastaserver", "serve"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.mark.real_model
async def test_the_server_searches_the_workspace_and_unsaved_text(client, project, tiny_bundle):
    async def best(*arguments):
        params = types.ExecuteCommandParams("rastaserver.search", list(arguments))
        location = (await client.workspace_execute_command_async(params))[0]
        return location["uri"], location["range"]["start"]

    obtain_search_bundle()
    for method in ("rastaserver/status", "rastaserver/checked"):
        client.feature(method)(lambda _params: None)
    options = {"model": str(tiny_bundle.path)}
    await client.initialize_session(
        types.InitializeParams(
            types.ClientCapabilities(), root_uri=project.as_uri(), initialization_options=options
        )
    )
    stats, text = (project / "stats.py").as_uri(), (project / "Text.java").as_uri()
    assert await best("average of some numbers") == (stats, {"line": 6, "character": 4})

    for uri, language, code in ((text, "java", JAVA.replace("static", "/*😀*/")), ("untitled:1", "r", R)):
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, language, 1, code))
        )
    assert await best("is it a palindrome") == (text, {"line": 1, "character": 19})
    assert await best("anything", "untitled:1") == ("untitled:1", {"line": 0, "character": 0})
    with pytest.raises(JsonRpcInvalidParams):
        await best()


def test_a_tuned_bundle_has_learnt_its_pairs(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    pytest.importorskip("peft")
    from model_export.bundle import open_bundle
    from model_export.synthetic import sample_tokenizer
    from model_training.corpus.rows import LANGUAGES, Row, write_rows
    from model_training.search.command import search as tune

    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=448, hidden_size=64, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2
    )
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    sample_tokenizer(448).save(str(tmp_path / "bert" / "tokenizer.json"))
    verbs = {"Make it smaller": "min", "Put them in order": "sorted", "Count the items": "len"}
    code = "".join(f'def f(x):\n    """{text}."""\n    return {call}(x)\n' for text, call in verbs.items())
    for language in LANGUAGES:
        write_rows(
            tmp_path,
            language,
            "train",
            [Row("python", "p", "a.py", "library", code)] * (language == "python"),
        )
    tune(tmp_path, tmp_path / "out", steps=40, learning_rate=0.01, backbone=tmp_path / "bert")

    encoder = Encoder(open_bundle(tmp_path / "out" / "bundle"))
    index = Index(
        encoder,
        {call: Source.script(f"def f(x):\n    return {call}(x)", "python") for call in verbs.values()},
    )
    assert [index.search(text, 1, lexical_share=0)[0].path for text in verbs] == list(verbs.values())
