import http.server
import threading
import time

import numpy as np
import pytest
from safetensors.numpy import save_file

from model_export import backbone
from model_export.bundle import record_files
from model_export.synthetic import sample_tokenizer
from rastaserver.model import store

VARIANTS = {
    "modernbert": {"local_attention": 16, "cls_token_id": 0, "sep_token_id": 2},
    "modernbert-biased": {
        "attention_bias": True,
        "mlp_bias": True,
        "norm_bias": True,
        "classifier_bias": True,
    },
    "bert": {},
    "bert-untied": {"tie_word_embeddings": False, "hidden_act": "gelu_new"},
    "roberta": {},
    "longformer": {"attention_window": [8, 32]},
    "convbert": {"embedding_size": 64},
    "convbert-grouped": {"embedding_size": 32, "num_groups": 2, "conv_kernel_size": 5},
}


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("RASTASERVER_THREADS", "1")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty cache, and a release without adapters."""
    monkeypatch.setenv("RASTASERVER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("RASTASERVER_MODEL", raising=False)
    monkeypatch.setattr(store, "WEIGHTS_FOLDER", tmp_path / "weights")
    monkeypatch.setattr(store, "choose_gpu", lambda: None)
    store.WEIGHTS_FOLDER.mkdir()
    return tmp_path / "home"


class Mirror(http.server.ThreadingHTTPServer):
    """Serves a folder as the model hub would, with the faults that a test switches on."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.folder = folder
        self.requests = []  # (file name, first byte)
        self.request_times = []
        self.allowance = None  # bytes of the weights left to send before the connection drops
        self.honours_ranges = True
        self.corrupts = False
        self.error_responses = []  # (status, Retry-After) for the next requests


class MirrorHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, name = self.server, self.path.rpartition("/")[2]
        wanted = self.headers.get("Range", "bytes=0-") if mirror.honours_ranges else "bytes=0-"
        start = int(wanted.removeprefix("bytes=").removesuffix("-"))
        mirror.requests.append((name, start))
        mirror.request_times.append(time.monotonic())
        if mirror.error_responses:
            status, retry_after = mirror.error_responses.pop(0)
            self.send_response(status)
            self.send_header("Retry-After", retry_after)
            self.end_headers()
            return
        body = (mirror.folder / name).read_bytes()[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if name == "model.safetensors" and mirror.allowance is not None:
            body = body[: mirror.allowance]
            mirror.allowance -= len(body)
        self.wfile.write(body[::-1] if mirror.corrupts else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(home, tiny_checkpoint, tmp_path, monkeypatch):
    """The tiny checkpoint as the pinned backbone, on a local server that HF_ENDPOINT names."""
    server = Mirror(tiny_checkpoint)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(
        backbone, "MODERNBERT", backbone.Backbone("tests/tiny", "a" * 40, record_files(tiny_checkpoint))
    )
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def write_adapters():
    """Writes adapters for the tiny checkpoint, in the form that training does."""

    def write(path, layer="model.layers.1.attn.Wqkv", exit_layer=2):
        random = np.random.default_rng(1)
        tensors = {
            f"{layer}.lora_a": random.normal(0, 0.2, (4, 64)),
            f"{layer}.lora_b": random.normal(0, 0.2, (192, 4)),
            "heads.site.weight": np.full((2, 64), 0.5),
        }
        metadata = {"exit_layer": str(exit_layer), "capabilities": "masked,detection"}
        path.parent.mkdir(exist_ok=True)
        save_file({name: tensor.astype(np.float16) for name, tensor in tensors.items()}, path, metadata)
        return path

    return write


@pytest.fixture(scope="session", params=VARIANTS)
def family_checkpoint(request, tmp_path_factory):
    """A small model saved by transformers, with every weight large enough for a mistake to show."""
    torch = pytest.importorskip("torch", reason="exporting needs the export extra")
    transformers = pytest.importorskip("transformers")
    config = transformers.AutoConfig.for_model(
        request.param.partition("-")[0],
        vocab_size=448,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=130,
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        **VARIANTS[request.param],
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForMaskedLM.from_config(config).requires_grad_(False)
    for parameter in model.parameters():
        parameter.add_(torch.randn_like(parameter) * 0.15)
    folder = tmp_path_factory.mktemp("family") / request.param
    model.save_pretrained(folder)
    sample_tokenizer(448).save(str(folder / "tokenizer.json"))
    return folder
