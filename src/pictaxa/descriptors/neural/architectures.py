"""The graphs of DINOv2 and SigLIP 2, from the tensors that their publishers ship.

See "DINOv2: Learning Robust Visual Features without Supervision" and "SigLIP 2: Multilingual Vision-Language
Encoders with Improved Semantic Understanding, Localization, and Dense Features".
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import reduce
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from pictaxa.descriptors.neural.graph import Affine, Block, Graph

_DINOV2_BLOCK = (
    "norm1",
    "attention.attention.query",
    "attention.attention.key",
    "attention.attention.value",
    "attention.output.dense",
    "norm2",
    "mlp.fc1",
    "mlp.fc2",
)
_SIGLIP_BLOCK = (
    "layer_norm1",
    "self_attn.q_proj",
    "self_attn.k_proj",
    "self_attn.v_proj",
    "self_attn.out_proj",
    "layer_norm2",
    "mlp.fc1",
    "mlp.fc2",
)


class _Tensors:
    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "np")

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(name).astype(np.float32)

    def affine(self, name: str) -> Affine:
        return Affine(self[f"{name}.weight"], self[f"{name}.bias"])

    def blocks(self, prefix: str, parts: tuple[str, ...], outliers: Collection[int]) -> Iterator[Block]:
        names = set(self._file.keys())
        for index in takewhile(lambda index: f"{prefix}.{index}.{parts[0]}.weight" in names, count()):
            block = Block(*(self.affine(f"{prefix}.{index}.{part}") for part in parts))  # type: ignore[arg-type]
            yield replace(block, outliers=index in outliers)


def dinov2(path: Path, pixels: int, outliers: Collection[int], *, int8: bool = True) -> bytes:
    """From uint8[pixels, pixels, 3] to [1, 2, width]: the class token, and the mean of the patch tokens.

    The patches are taken before the last block, where they serve as well, so that block computes one token only.
    """
    tensors, graph = _Tensors(path), Graph(int8=int8)
    patches = tensors.affine("embeddings.patch_embeddings.projection")
    positions = tensors["embeddings.position_embeddings"][0]
    x = _embed(graph, pixels, patches, positions[1:], mean=(0.485, 0.456, 0.406), deviation=(0.229, 0.224, 0.225))
    x = graph.node("Concat", tensors["embeddings.cls_token"] + positions[0], x, axis=1)
    blocks = []
    for index, block in enumerate(tensors.blocks("encoder.layer", _DINOV2_BLOCK, outliers)):
        first, second = (tensors[f"encoder.layer.{index}.layer_scale{number}.lambda1"] for number in (1, 2))
        blocks.append(replace(block, attention_out=block.attention_out.scaled(first), down=block.down.scaled(second)))
    x, norm = reduce(graph.block, blocks[:-1], x), tensors.affine("layernorm")
    token = graph.norm(graph.block(x, blocks[-1], first_token_only=True), norm)
    mean = graph.node("ReduceMean", graph.norm(graph.tokens(x, 1, 2**31), norm), np.array([1]))
    return graph.serialise(graph.node("Concat", token, mean, axis=1), np.uint8, (pixels, pixels, 3))


def siglip_image(path: Path, pixels: int, outliers: Collection[int], *, int8: bool = True) -> bytes:
    """From uint8[pixels, pixels, 3] to [1, 1, width], in the space that it shares with texts."""
    tensors, graph = _Tensors(path), Graph(int8=int8, tanh_gelu=True)
    patches = tensors.affine("vision_model.embeddings.patch_embedding")
    positions = tensors["vision_model.embeddings.position_embedding.weight"]
    x = _embed(graph, pixels, patches, positions, mean=(0.5,) * 3, deviation=(0.5,) * 3)
    for block in tensors.blocks("vision_model.encoder.layers", _SIGLIP_BLOCK, outliers):
        x = graph.block(x, block)
    x = graph.norm(x, tensors.affine("vision_model.post_layernorm"))

    head = "vision_model.head"
    together = (np.split(tensors[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = map(Affine, *together)
    probe = graph.constant(tensors[f"{head}.probe"] @ query.weight.T + query.bias)
    x = graph.attend(probe, graph.linear(x, key), graph.linear(x, value), len(query.bias))
    x = graph.linear(x, tensors.affine(f"{head}.attention.out_proj"), exact=True)
    layers = (tensors.affine(f"{head}.{part}") for part in ("layernorm", "mlp.fc1", "mlp.fc2"))
    return graph.serialise(graph.perceptron(x, *layers, exact_down=True), np.uint8, (pixels, pixels, 3))


def siglip_text(path: Path) -> bytes:
    """From the tokens' embeddings [1, length, width] to [1, 1, width]. It runs once per text, so it stays in float."""
    tensors, graph = _Tensors(path), Graph(int8=False, tanh_gelu=True)
    positions = tensors["text_model.embeddings.position_embedding.weight"]
    x = graph.node("Add", "input", positions)
    for block in tensors.blocks("text_model.encoder.layers", _SIGLIP_BLOCK, ()):
        x = graph.block(x, block)
    last = graph.norm(graph.tokens(x, -1, 2**31), tensors.affine("text_model.final_layer_norm"))
    return graph.serialise(graph.linear(last, tensors.affine("text_model.head")), np.float32, (1, *positions.shape))


def _embed(
    graph: Graph,
    pixels: int,
    patches: Affine,
    positions: np.ndarray,
    mean: tuple[float, ...],
    deviation: tuple[float, ...],
) -> str:
    """Cut the image into patches and project them, with the pixels' normalisation folded into the weights."""
    width, _, patch, _ = patches.weight.shape
    grid = pixels // patch
    weight = patches.weight.transpose(0, 2, 3, 1) / np.array(deviation)
    bias = patches.bias - (weight * np.array(mean)).sum(axis=(1, 2, 3))
    x = graph.node("Reshape", "input", np.array([grid, patch, grid, patch * 3]))
    x = graph.node("Reshape", graph.node("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, grid * grid, -1]))
    x = graph.node("Cast", x, to=TensorProto.FLOAT)
    return graph.linear(x, Affine(weight.reshape(width, -1) / 255, bias + _resample(positions, grid)), exact=True)


def _resample(positions: np.ndarray, grid: int) -> np.ndarray:
    """Position embeddings [side * side, width] on another grid, by PyTorch's bicubic rule (a = -0.75)."""
    side = math.isqrt(len(positions))
    centres = (np.arange(grid) + 0.5) * side / grid - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    t = np.abs(taps - centres[:, None])
    weights = np.where(t <= 1, (1.25 * t - 2.25) * t * t + 1, -0.75 * (((t - 5) * t + 8) * t - 4))
    matrix = np.zeros((grid, side))
    np.add.at(matrix, (np.arange(grid)[:, None], taps.clip(0, side - 1).astype(int)), weights)
    return np.kron(matrix, matrix) @ positions
