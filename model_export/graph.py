"""Writing ONNX graphs whose weights go straight to a file, so that a build holds one layer at a time."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
CONTRIB = "com.microsoft"

# A node's input: the name of a value, a constant, or "" for an optional input that is left out.
Operand = str | NDArray[Any] | np.generic

_INLINE_BYTES = 1024
_PAGE = 4096


class WeightsFile:
    """The external data that the graphs of one precision share."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._count = 0

    def store(self, array: NDArray[Any]) -> TensorProto:
        if array.nbytes > _INLINE_BYTES:
            return self.store_rows([array])
        return numpy_helper.from_array(array, self._next_name())

    def store_rows(self, chunks: Iterable[NDArray[Any]]) -> TensorProto:
        """Store the concatenation of `chunks` without ever holding it."""
        self._file.write(bytes(-self._file.tell() % _PAGE))
        offset, rows = self._file.tell(), 0
        for chunk in chunks:
            self._file.write(np.ascontiguousarray(chunk).data)
            rows += len(chunk)
        tensor = TensorProto(
            name=self._next_name(),
            dims=(rows, *chunk.shape[1:]),
            data_type=element_type(chunk.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {
            "location": Path(self._file.name).name,
            "offset": offset,
            "length": self._file.tell() - offset,
        }
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor

    def _next_name(self) -> str:
        self._count += 1
        return f"weight_{self._count}"


class Graph:
    def __init__(self, weights: WeightsFile) -> None:
        self.weights = weights
        self._graph = onnx.GraphProto(name="rastaserver")

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element_type(dtype), shape))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, shape: Sequence[int | str]) -> None:
        """Expose `value` by renaming it, which spares the copy that an Identity node would make."""
        for node in self._graph.node:
            for names in (node.input, node.output):
                names[:] = [name if other == value else other for other in names]
        self._graph.output.append(helper.make_tensor_value_info(name, element_type(dtype), shape))

    def constant(self, array: NDArray[Any] | np.generic) -> str:
        return self.include(self.weights.store(np.asarray(array)))

    def include(self, tensor: TensorProto) -> str:
        """Use a tensor that is already stored, perhaps by the other graph."""
        self._graph.initializer.append(tensor)
        return tensor.name

    def op(self, kind: str, *inputs: Operand, domain: str = "", **attributes: Any) -> str:
        return self.op_many(kind, 1, *inputs, domain=domain, **attributes)[0]

    def op_many(
        self, kind: str, count: int, *inputs: Operand, domain: str = "", **attributes: Any
    ) -> list[str]:
        name = f"{kind}_{len(self._graph.node)}"
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{name}:{index}" for index in range(count)]
        self._graph.node.append(helper.make_node(kind, names, outputs, name, domain=domain, **attributes))
        return outputs

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.op("Cast", value, to=element_type(dtype))

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, integers(*shape))

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(
            self._graph, opset_imports=opsets, ir_version=9, producer_name="rastaserver"
        )
        path.write_bytes(model.SerializeToString())


def integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


def element_type(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
