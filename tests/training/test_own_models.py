import json
import random
import re

import msgspec
import pytest

from model_export.errors import UserError
from model_training.adapting import adapt, hold_back
from model_training.architecture import read_architecture
from model_training.command import train
from model_training.comparison.command import compare
from model_training.corpus.rows import Row
from model_training.sources import read_exercises
from rastaserver.feedback.checking import check
from rastaserver.feedback.completion import complete
from rastaserver.feedback.naming import predict_names
from rastaserver.feedback.node_guesses import guess_node
from rastaserver.feedback.surprise import surprises
from rastaserver.languages.program import analyse
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.source import Source

pytest.importorskip("torch", reason="training needs the train extra")

TINY_RASTABERTA = """
form = "tree"
languages = ["r"]
learning_rate = 2e-3
objectives = { tokens = 8, detection = 1, cloze = 0.5, naming = 0.5 }

[model]
model_type = "roberta"
vocab_size = 700
hidden_size = 64
intermediate_size = 64
num_hidden_layers = 1
num_attention_heads = 4
max_position_embeddings = 1026
"""


def exported(run):
    from model_export.export import export

    return Model(export(str(run), run / "bundle", name="own").bundle)


def test_a_rastaberta_trains_exports_and_is_served_like_any_other(corpus, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_RASTABERTA)
    train(corpus, tmp_path, str(tmp_path / "tiny.toml"), steps=200, save_every=100)
    first, last = map(json.loads, (tmp_path / "curves.jsonl").read_text().splitlines())
    assert last["tokens loss"] < 0.95 * first["tokens loss"]
    model = exported(tmp_path)
    assert model.form.name == "tree" and model.can("detection")

    code = "low <- 1\nhigh <- 9\n" + "print(high - low, digits = FALSE)\n" * 40
    source = Source.script(code, "r")
    program = analyse(source.documents[0])
    assert {code[each.start : each.end] for each in check(model, source, Settings(min_confidence=0))} & {
        "low",
        "high",
    }
    assert surprises(model, source)[-1].end == len(code) - 2, "a long file is read to its end"
    assert predict_names(model, program, program.bindings[0])
    assert "high" in [each.text for each in complete(model, program.document, code.index("igh -"), program)]
    role, kind, value = guess_node(model, program, code.index("FALSE"))
    assert (role.written, kind.written, value.written) == ("[value; literal]", "(logical)", "FALSE")
    assert len(value.expected) == 5 and 0 < sum(value.expected.values()) <= 1


def test_the_compact_model_stops_on_time_resumes_and_fits_in_a_wheel(corpus, tmp_path):
    train(corpus, tmp_path, "compact", steps=3, batch_tokens=200, minutes=0)
    train(corpus, tmp_path, "compact", steps=3, batch_tokens=200, workers=1)
    assert [json.loads(line)["step"] for line in (tmp_path / "curves.jsonl").read_text().splitlines()] == [
        1,
        3,
    ]
    assert 14e6 < (tmp_path / "model.safetensors").stat().st_size / 4 < 16e6
    assert exported(tmp_path).runtime.bundle.size < 20e6


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "unigram"])
def test_each_kind_of_tokenizer_learns_roles_and_loses_no_text(kind):
    from model_training.scratch import train_tokenizer

    texts = ["[call name; name]", "(name){", " total", "}<LEND><LSEP>", "[left; name]"] * 50
    tokenizer = train_tokenizer(texts, kind, 400)
    assert len(tokenizer.encode("[call name; name]").ids) < 10
    assert tokenizer.decode(tokenizer.encode(" größe\t<- '😀'").ids) == " größe\t<- '😀'"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("objectives = { spelling = 1 }", "spelling"),
        ('form = "tree"\nobjectives = { completion = 1 }', "text form"),
        ("objectives = { tokens = 1 }\n[model]\nhidden_size = 8", "model_type"),
        ('form = "tree"\nobjectives = { tokens = 1 }', "model"),
    ],
)
def test_a_faulty_architecture_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_architecture(str(tmp_path / "own.toml"))


def test_every_encoder_reads_a_sequence_alike_however_it_is_padded(corpus, tmp_path):
    import torch

    from model_training.comparison.encoders import SmallConfig
    from model_training.comparison.variants import variants
    from model_training.network import Network
    from model_training.scratch import start_model

    for variant in variants("r"):
        if variant.model["model_type"] == SmallConfig.model_type:
            start_model(variant.architecture, corpus, tmp_path / variant.name, 0)
            network = Network(tmp_path / variant.name, variant.architecture).eval()
            alone, padded, changed = (
                network(batch)[0, :3] for batch in ([[7, 8, 9]], [[7, 8, 9], [5] * 9], [[7, 8, 6]])
            )
            assert torch.allclose(alone, padded, atol=1e-4), variant.name
            assert torch.allclose(alone[0], changed[0], atol=1e-6) == variant.is_causal, variant.name


@pytest.mark.parametrize("name", ["roberta", "bert", "longformer", "transformer"])
def test_a_new_transformer_already_attends_most_to_its_neighbours(corpus, tmp_path, name):
    from model_training.comparison import encoders, variants  # noqa: F401
    from model_training.network import Network
    from model_training.scratch import start_model

    architecture = next(each for each in variants.variants("r") if each.name == name).architecture
    start_model(architecture, corpus, tmp_path, 0)
    network, ids = Network(tmp_path, architecture).eval(), list(range(10, 40))
    plain, near, far = network([ids, [*ids[:11], 99, *ids[12:]], [*ids[:22], 99, *ids[23:]]])[:, 10]
    assert (near - plain).norm() > 3 * (far - plain).norm()


def test_the_comparison_prints_a_row_for_each_model_and_keeps_finished_ones(corpus, tmp_path):
    names = ["roberta", "seed-1", "causal-lstm", "shuffled"]
    compare(corpus, tmp_path, tokens=10_000, only=names)
    stored = (tmp_path / "r-roberta.json").stat().st_mtime_ns
    compare(corpus, tmp_path, tokens=10_000, only=names)
    table = (tmp_path / "comparison.md").read_text("utf-8")
    assert len(re.findall(r"\dM \|", table)) == len(names) and table.count(" † |") == 1
    assert (tmp_path / "r-roberta.json").stat().st_mtime_ns == stored and (
        tmp_path / "comparison.png"
    ).exists()
    with pytest.raises(UserError, match="10,000 tokens"):
        compare(corpus, tmp_path, tokens=20_000, only=names)


def test_a_keyword_query_has_a_word_of_its_functions_name(tmp_path, corpus):
    from model_training.comparison.searches import training_searches
    from model_training.comparison.variants import variants
    from model_training.scratch import start_model, vocabulary_in
    from model_training.search.pairs import Pair
    from rastaserver.classroom.search.functions import functions_of

    baseline, *_ = variants("r")
    start_model(baseline.architecture, corpus, tmp_path, 0)
    vocabulary = vocabulary_in(tmp_path)
    code = "circleArea <- function(r) pi * r^2\ngreet <- function(who) print(who)\n"
    circle, greet = functions_of(Source.script(code, "r").documents[0])
    pairs = [Pair("own", "Says hello politely", greet)]
    searches = training_searches(baseline.form, vocabulary, pairs, [circle], random.Random(0))
    queries = [set(vocabulary.text(each.query[1:-1]).split()) for each in searches]
    assert queries[:4] == [{"says", "hello", "politely"}] * 4 and len(queries) == 8
    assert all(words & {"circle", "area"} and words & queries[0] for words in queries[4:])


def test_only_a_difference_beyond_seeds_and_questions_counts():
    from model_training.comparison.exam import Scores
    from model_training.comparison.report import table

    measures = ("loss", "naming", "search", "wrong variable")
    means = {"roberta": 0.50, "seed-1": 0.52, "near": 0.53, "far": 0.7}
    results = {name: Scores(1, 1, dict.fromkeys(measures, [mean] * 9)) for name, mean in means.items()}
    rows = {row.split()[1]: row for row in table(results, means, {name: name for name in means})}
    assert (rows["near"].count("≈"), rows["far"].count("≈")) == (4, 0)


@pytest.mark.parametrize("name", ["doc2vec", "feather", "gl2vec"])
def test_an_embedding_puts_a_program_nearest_to_its_copy(name):
    from sklearn.preprocessing import normalize

    from model_training.comparison import embeddings

    codes = read_exercises("java")[:20]
    programs = [analyse(Source.script(code, "java").documents[0]) for code in (*codes, codes[7])]
    vectors = normalize(getattr(embeddings, name)(programs))
    assert (vectors[:-1] @ vectors[-1]).argmax() == 7


def test_what_is_held_back_shares_no_task_with_the_rest():
    rows = [
        Row("r", "course", f"task{task}/{student}.R", "teaching", "")
        for task in range(10)
        for student in range(3)
    ]
    held_back = hold_back(rows, 0)
    assert len(held_back) == 6 and len({row.path.partition("/")[0] for row in held_back}) == 2


@pytest.mark.real_model
def test_adapting_reports_before_and_after_and_writes_a_bundle(tmp_path, capsys, real_bundle):
    (course := tmp_path / "course").mkdir()
    with pytest.raises(UserError, match="0 distinct files"):
        adapt(course, tmp_path / "out")
    for number, code in enumerate(read_exercises("python")[:10]):
        (course / f"{number}.py").write_text(code)
    adapt(course, tmp_path / "out", steps=1)
    assert re.search(
        r"Trained on 8 files. On 2 .*Perplexity of masked tokens \| \d", capsys.readouterr().out, re.DOTALL
    )
    manifest = msgspec.json.decode((tmp_path / "out" / "bundle" / "manifest.json").read_bytes())
    assert manifest["thresholds"] == real_bundle.manifest.thresholds
    assert manifest["provenance"]["adapters_sha256"] != real_bundle.manifest.provenance.adapters_sha256
