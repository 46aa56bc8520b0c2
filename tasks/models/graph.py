"""Build a small ONNX graph, and run it on one thread of the CPU."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators
INPUT = "input"


class Graph:
    """A function from `INPUT` to the value of the node that was added last."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def _name(self, value: str | Tensor) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        array = (value.float() if value.is_floating_point() else value).contiguous().numpy()
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def node(self, kind: str, *inputs: str | Tensor, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, [*map(self._name, inputs)], [name], **attributes))
        return name

    def quantized_linear(self, value: str, weight: Tensor, bias: Tensor) -> str:
        """Each output channel's weights have their own scale. The input has one, found each run."""
        scales = weight.abs().amax(1).clamp(min=1e-9) / 127
        integers = (weight / scales[:, None]).round().to(torch.int8)
        arguments = (value, integers.T, scales, "", bias)
        return self.node("DynamicQuantizeMatMul", *arguments, domain=CONTRIB)

    def compile(self) -> Callable[[np.ndarray], np.ndarray]:
        return self._compile(is_unsigned=_signed_sums_overflow())

    def _compile(self, *, is_unsigned: bool) -> Callable[[np.ndarray], np.ndarray]:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)]
            for name in (INPUT, self._nodes[-1].output[0])
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, "graph", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)],
            ir_version=8,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.x64quantprecision", str(int(is_unsigned)))
        session = onnxruntime.InferenceSession(
            model.SerializeToString(),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # ten times slower than its parts
        )
        return lambda value: session.run(None, {INPUT: value})[0]


@cache
def _signed_sums_overflow() -> bool:
    """They do on a CPU with AVX2 but not VNNI. Unsigned weights are slower, but exact."""
    graph = Graph()
    graph.quantized_linear(INPUT, torch.ones(16, 64), torch.zeros(16))
    return not np.allclose(graph._compile(is_unsigned=False)(np.ones((4, 64), np.float32)), 64)
