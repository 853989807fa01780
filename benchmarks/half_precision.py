"""The fp16 graphs' arithmetic, without a GPU.

Given a whole fp16 graph, ONNX Runtime's CPU provider keeps intermediate values in fp32, which hides both
rounding and overflow. Here each operator runs alone, so its result is stored in fp16 as on a GPU.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from model_export.bundle import Bundle, graph_file
from model_export.engine import onnx_runtime
from model_export.graph import element_type
from model_export.quantise import Floats
from model_export.samples import MaskedWindow


def predict_in_half_precision(bundle: Bundle, windows: Sequence[MaskedWindow]) -> tuple[list[Floats], float]:
    """Log-probabilities at the masks of one padded batch, and the largest fp16 activation on the way."""
    lengths = np.array([[len(window.ids)] for window in windows])
    mask = np.arange(lengths.max()) < lengths
    ids = np.full(mask.shape, bundle.manifest.pad_id, np.int64)
    ids[mask] = np.concatenate([window.ids for window in windows])
    positions = [(row, position) for row, window in enumerate(windows) for position in window.positions]
    inputs = {
        "ids": ids,
        "mask": mask,
        "positions": np.array(positions, np.int64),
        "k": np.array([1], np.int64),
    }
    stream, lower_peak = _run_stepwise(bundle.path / graph_file("fp16", "lower"), inputs, "stream")
    log_probs, upper_peak = _run_stepwise(
        bundle.path / graph_file("fp16", "upper"), inputs | {"stream": stream}, "log_probs"
    )
    ends = np.cumsum([len(window.positions) for window in windows])[:-1]
    return np.split(log_probs, ends), float(np.max([lower_peak, upper_peak]))


def _run_stepwise(path: Path, inputs: dict[str, Any], wanted: str) -> tuple[Any, float]:
    model = onnx.load(path, load_external_data=False)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    last_reader = {name: node.name for node in model.graph.node for name in node.input}
    values, peaks = dict(inputs), [0.0]
    for node in model.graph.node:
        names = set(node.input) - {""}
        operands = {
            name: numpy_helper.to_array(stored[name], str(path.parent)) if name in stored else values[name]
            for name in names
        }
        results = _run_node(model, node, operands)
        values |= dict(zip(node.output, results, strict=True))
        if node.op_type != "Where":  # It writes the attention mask's large constant, which is no activation.
            peaks += [
                float(np.abs(result.astype(np.float32)).max())
                for result in results
                if result.dtype == np.float16
            ]
        for name in names - {wanted}:
            if last_reader[name] == node.name:
                values.pop(name, None)
    return values[wanted], float(np.max(peaks))


def _run_node(model: onnx.ModelProto, node: onnx.NodeProto, operands: dict[str, Any]) -> list[Any]:
    inputs = [
        helper.make_tensor_value_info(name, element_type(x.dtype), x.shape) for name, x in operands.items()
    ]
    graph = helper.make_graph(
        [node], "step", inputs, [onnx.ValueInfoProto(name=name) for name in node.output]
    )
    alone = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    options = onnx_runtime().SessionOptions()
    options.intra_op_num_threads = 1
    session = onnx_runtime().InferenceSession(alone.SerializeToString(), options, ["CPUExecutionProvider"])
    return list(session.run(None, operands))
