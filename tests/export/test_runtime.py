import sys
import threading

import numpy as np
import pytest

from model_export import cuda, devices
from model_export.build import Source, build_bundle
from model_export.devices import DeviceError
from model_export.engine import Engine
from model_export.errors import UserError
from model_export.samples import masked_windows
from rastaserver.model.runtime import Aborted, Runtime, default_threads

SEQUENCES = [[0, 7, 3, 9, 2], [0, *range(10, 80), 2], [0, 2], [0, *range(100, 120), 2]]
POSITIONS = [[2], [70, 1, 1], [], [5, 6]]


@pytest.fixture(scope="module")
def every_precision(tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("precisions") / "bundle"
    return build_bundle(
        Source(tiny_checkpoint, "random"), folder, name="x", precisions=["int8", "fp16", "fp32"]
    )


@pytest.fixture
def pretend_card(monkeypatch):
    """A CUDA device that is really the CPU provider, running the GPU's graphs."""
    monkeypatch.setattr(cuda, "obstacle", lambda: None)
    monkeypatch.setitem(devices.DEVICES, "cuda", devices.Device("CPUExecutionProvider", ("fp16",)))


@pytest.mark.parametrize(("precision", "tolerance"), [("int8", 0), ("fp32", 1e-4)])
def test_a_result_does_not_depend_on_the_rest_of_the_batch(every_precision, precision, tolerance):
    engine = Engine(every_precision, precision=precision, threads=1)
    together = zip(
        SEQUENCES, POSITIONS, engine.states(SEQUENCES), engine.predict(SEQUENCES, POSITIONS), strict=True
    )
    for ids, positions, states, prediction in together:
        [alone] = engine.predict([ids], [positions])
        assert states.shape == (len(ids), 64)
        assert (prediction.log_probs.shape, prediction.states.shape) == (
            (len(positions), 448),
            (len(positions), 64),
        )
        np.testing.assert_allclose(states, engine.states([ids])[0], atol=tolerance, rtol=0)
        np.testing.assert_allclose(prediction.log_probs, alone.log_probs, atol=tolerance, rtol=0)


def test_top_tokens_are_the_head_of_the_distribution(tiny_bundle):
    runtime = Runtime(tiny_bundle, "cpu")
    for top, whole in zip(
        runtime.top(SEQUENCES, POSITIONS, 5), runtime.predict(SEQUENCES, POSITIONS), strict=True
    ):
        np.testing.assert_allclose(np.exp(whole.log_probs).sum(axis=1), 1, atol=1e-4)
        np.testing.assert_array_equal(top.ids, np.argsort(-whole.log_probs)[:, :5])
        np.testing.assert_array_equal(top.log_probs, np.take_along_axis(whole.log_probs, top.ids, axis=1))


@pytest.mark.parametrize(("ids", "position"), [([0] * 1025, 0), ([0, 448], 0), ([0, 2], 2), ([0, 2], -1)])
def test_input_that_the_model_cannot_take_is_a_value_error(tiny_bundle, ids, position):
    with pytest.raises(ValueError):
        Runtime(tiny_bundle, "cpu").predict([ids], [[position]])


def test_abort_stops_the_running_call_and_no_later_one(tiny_bundle):
    runtime = Runtime(tiny_bundle, "cpu")
    expected = runtime.states(SEQUENCES[:1])[0]

    class AbortsWhenRead(list):
        def __getitem__(self, index):
            other = threading.Thread(target=runtime.abort)
            other.start()
            other.join()
            return super().__getitem__(index)

    with pytest.raises(Aborted):
        runtime.states(AbortsWhenRead(SEQUENCES))
    runtime.abort()
    np.testing.assert_array_equal(runtime.states(SEQUENCES[:1])[0], expected)


def test_auto_without_a_card_uses_the_cpu_silently(every_precision, monkeypatch, capfd, caplog):
    monkeypatch.setattr(cuda, "has_driver", lambda: False)
    runtime = Runtime(every_precision)
    runtime.predict(SEQUENCES, POSITIONS)
    assert (runtime.provider, runtime.precision, runtime.notice) == ("CPUExecutionProvider", "int8", None)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.skipif(cuda.has_driver(), reason="CUDA may really load here")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_load_is_survived_by_auto_and_fatal_by_name(
    every_precision, monkeypatch, capfd
):
    monkeypatch.setattr(cuda, "obstacle", lambda: None)
    runtime = Runtime(every_precision)
    assert (runtime.provider, runtime.precision) == ("CPUExecutionProvider", "int8")
    assert "cannot run on cuda" in runtime.notice
    with pytest.raises(UserError, match="cannot run on cuda"):
        Runtime(every_precision, "cuda")
    assert capfd.readouterr().out == ""


def test_running_out_of_gpu_memory_falls_back_and_says_so_once(
    every_precision, pretend_card, monkeypatch, caplog
):
    run = Engine._run

    def run_out_on_the_card(engine, *arguments, **options):
        if engine.device == "cuda":
            raise DeviceError("Failed to allocate memory")
        return run(engine, *arguments, **options)

    automatic, named = Runtime(every_precision), Runtime(every_precision, "cuda")
    assert automatic.precision == "fp16"
    monkeypatch.setattr(Engine, "_run", run_out_on_the_card)
    for _ in range(2):
        assert len(automatic.states(SEQUENCES)) == len(SEQUENCES)
    assert automatic.precision == "int8"
    assert caplog.text.count("Failed to allocate memory") == 1
    with pytest.raises(UserError, match="Failed to allocate memory"):
        named.states(SEQUENCES)


def test_a_bundle_without_gpu_graphs_says_how_to_get_them(tiny_bundle, pretend_card):
    assert "model fetch --gpu" in Runtime(tiny_bundle).notice


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to replace a model that is in use")
def test_halves_of_two_different_models_are_never_joined(tiny_checkpoint, write_adapters, tmp_path):
    source = Source(tiny_checkpoint, "random")
    runtime = Runtime(build_bundle(source, tmp_path / "bundle", name="x"), "cpu")
    build_bundle(source, tmp_path / "bundle", write_adapters(tmp_path / "adapters.safetensors"), name="x")
    with pytest.raises(UserError, match="replaced while in use"):
        runtime.predict(SEQUENCES, POSITIONS)


def test_an_unknown_device_lists_the_known_ones(tiny_bundle):
    with pytest.raises(UserError, match="auto, cpu, cuda"):
        Runtime(tiny_bundle, "tpu")


def test_the_thread_count_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("RASTASERVER_THREADS", "3")
    assert default_threads() == 3
    monkeypatch.setenv("RASTASERVER_THREADS", "many")
    with pytest.raises(UserError, match="whole number"):
        default_threads()


@pytest.mark.real_model
def test_the_real_model_fills_in_masked_code(real_bundle):
    windows = masked_windows(real_bundle, [128] * 4)
    tops = Runtime(real_bundle, "cpu").top([w.ids for w in windows], [w.positions for w in windows], 1)
    right = np.concatenate(
        [top.ids[:, 0] == window.answers for top, window in zip(tops, windows, strict=True)]
    )
    assert right.mean() > 0.5
