"""Writes a pre-norm transformer as an ONNX graph whose large matrix products are in int8.

A graph takes one photo or text at a time. Activations are quantised by their own range, so in a batch each value
would depend on its neighbours.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# Without VNNI, a processor adds pairs of uint8 x int8 products in 16 bits. Weights of 7 bits cannot overflow that,
# so every processor computes the same thing.
_LARGEST_WEIGHT = 63
_RUNTIME = "com.microsoft"


class Affine(NamedTuple):
    """A linear layer, with weight [outputs, inputs], or a layer norm, with weight [width]."""

    weight: np.ndarray
    bias: np.ndarray

    def scaled(self, factors: np.ndarray) -> "Affine":
        """The linear layer followed by a factor for each output."""
        return Affine(self.weight * factors[:, None], self.bias * factors)


@dataclass(frozen=True)
class Block:
    """Attention and then a two-layer perceptron, each after a layer norm and each added to its input."""

    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    attention_out: Affine
    perceptron_norm: Affine
    up: Affine
    down: Affine
    outliers: bool = False
    """The input of `down` has a few huge values, which int8 would keep at the cost of all the others."""


class Graph:
    """Nodes are added in order; each method takes and returns the names of tensors."""

    def __init__(self, *, int8: bool, tanh_gelu: bool = False) -> None:
        self._int8 = int8
        self._gelu = "tanh" if tanh_gelu else "none"
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self._node(kind, inputs, 1, attributes)[0]

    def linear(self, x: str, layer: Affine, *, exact: bool = False) -> str:
        weight, bias = layer.weight.T.astype(np.float32), layer.bias.astype(np.float32)
        if exact or not self._int8:
            return self.node("Add", self.node("MatMul", x, weight), bias)
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(weight / scale).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, rounded, scale, "", bias, domain=_RUNTIME)

    def norm(self, x: str, layer: Affine) -> str:
        return self.node("LayerNormalization", x, layer.weight, layer.bias, epsilon=1e-6)

    def tokens(self, x: str, start: int, stop: int) -> str:
        return self.node("Slice", x, np.array([start]), np.array([stop]), np.array([1]))

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        """Attention with heads of 64 values, as in every encoder that we use."""
        return self.node("MultiHeadAttention", query, key, value, num_heads=max(1, width // 64), domain=_RUNTIME)

    def perceptron(self, x: str, norm: Affine, up: Affine, down: Affine, *, exact_down: bool = False) -> str:
        hidden = self.node("Gelu", self.linear(self.norm(x, norm), up), approximate=self._gelu)
        return self.node("Add", x, self.linear(hidden, down, exact=exact_down))

    def block(self, x: str, block: Block, *, first_token_only: bool = False) -> str:
        """Where nothing reads the other tokens afterwards, five sixths of the work can be left undone."""
        normed = self.norm(x, block.attention_norm)
        if first_token_only:
            x, query = self.tokens(x, 0, 1), self.linear(self.tokens(normed, 0, 1), block.query)
            key, value = self._linears(normed, block.key, block.value)
        else:
            query, key, value = self._linears(normed, block.query, block.key, block.value)
        attended = self.attend(query, key, value, len(block.query.bias))
        x = self.node("Add", x, self.linear(attended, block.attention_out))
        return self.perceptron(x, block.perceptron_norm, block.up, block.down, exact_down=block.outliers)

    def serialise(self, output: str, input_type: type[np.generic], input_shape: tuple[int, ...]) -> bytes:
        """The graph from the tensor named `input` to the float32 `output`."""
        element = helper.np_dtype_to_tensor_dtype(np.dtype(input_type))
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info("input", element, input_shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()

    def _linears(self, x: str, *layers: Affine) -> list[str]:
        """Several layers of one size, as one matrix product."""
        together = self.linear(x, Affine(*map(np.concatenate, zip(*layers, strict=True))))
        return self._node("Split", [together], len(layers), {"axis": -1, "num_outputs": len(layers)})

    def _node(self, kind: str, inputs: Any, outputs: int, attributes: dict[str, Any]) -> list[str]:
        names = [f"{kind}{len(self._nodes)}.{output}" for output in range(outputs)]
        inputs = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names
