"""The graphs against a plain NumPy transformer with the same random weights."""

import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from pictaxa.descriptors.neural import runtime
from pictaxa.descriptors.neural.architectures import _resample, dinov2
from pictaxa.descriptors.neural.encoders import Dinov2Small
from pictaxa.photos.picture import Picture
from pictaxa.sample import draw_leaf

WIDTH, PIXELS = 128, 42
IMAGE = np.asarray(draw_leaf("oak", np.random.default_rng(0)).resize((PIXELS, PIXELS)))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 3, 14, 14), "layernorm": (WIDTH,)}
    shapes = {"embeddings.cls_token": (1, 1, WIDTH), "embeddings.position_embeddings": (1, 10, WIDTH)}
    for block in ("encoder.layer.0", "encoder.layer.1"):
        squares = ("attention.query", "attention.key", "attention.value", "output.dense")
        layers |= {f"{block}.attention.{name}": (WIDTH, WIDTH) for name in squares}
        layers |= {f"{block}.mlp.fc1": (2 * WIDTH, WIDTH), f"{block}.mlp.fc2": (WIDTH, 2 * WIDTH)}
        layers |= {f"{block}.norm{number}": (WIDTH,) for number in (1, 2)}
        shapes |= {f"{block}.layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    tensors = {name: np.float32(rng.normal(0, 1 if len(shape) == 1 else 0.08, shape)) for name, shape in shapes.items()}
    save_file(tensors, path := tmp_path_factory.mktemp("tiny") / "model.safetensors")
    return tensors, path


def forward(tensors, image):
    def linear(x, name):
        return x @ tensors[f"{name}.weight"].reshape(-1, x.shape[1]).T + tensors[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return standard * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    pixels = (image / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    patches = pixels.reshape(3, 14, 3, 14, 3).transpose(0, 2, 4, 1, 3).reshape(9, -1)
    x = np.vstack([tensors["embeddings.cls_token"][0], linear(patches, "embeddings.patch_embeddings.projection")])
    x = x + tensors["embeddings.position_embeddings"][0]
    for block in ("encoder.layer.0", "encoder.layer.1"):
        before, normed = x, norm(x, f"{block}.norm1")
        parts = (linear(normed, f"{block}.attention.attention.{name}") for name in ("query", "key", "value"))
        query, key, value = (part.reshape(10, 2, 64).swapaxes(0, 1) for part in parts)
        attended = (softmax(query @ key.mT / 8, axis=2) @ value).swapaxes(0, 1).reshape(10, WIDTH)
        x = x + linear(attended, f"{block}.attention.output.dense") * tensors[f"{block}.layer_scale1.lambda1"]
        hidden = linear(norm(x, f"{block}.norm2"), f"{block}.mlp.fc1")
        hidden = hidden * (1 + erf(hidden / 2**0.5)) / 2
        x = x + linear(hidden, f"{block}.mlp.fc2") * tensors[f"{block}.layer_scale2.lambda1"]
    return np.stack([norm(x, "layernorm")[0], norm(before, "layernorm")[1:].mean(axis=0)])


def test_the_float_graph_is_the_transformer_and_int8_is_close(tiny):
    expected = forward(tiny[0], IMAGE)
    exact, quick = (runtime._session(dinov2(tiny[1], PIXELS, (), int8=int8))(IMAGE) for int8 in (False, True))
    assert exact == pytest.approx(expected, abs=1e-3)
    assert 1e-4 < np.linalg.norm(quick - expected) / np.linalg.norm(expected) < 0.1


def test_a_graph_that_differs_from_its_float_form_is_not_used(tiny, tmp_path, caplog):
    save_file({name: -tensor for name, tensor in tiny[0].items()}, tmp_path / "wrong")
    sound, broken = (
        {True: dinov2(path, PIXELS, ()), False: dinov2(tiny[1], PIXELS, (), int8=False)}
        for path in (tiny[1], tmp_path / "wrong")
    )
    assert runtime.checked(sound.get, IMAGE) == sound[True]
    assert runtime.checked(broken.get, IMAGE) == broken[False]
    assert "float" in caplog.text


def test_a_damaged_graph_is_built_again(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("PICTAXA_CACHE", str(tmp_path))
    (tmp_path / "damaged.onnx").write_bytes(b"half a graph")
    assert runtime.load("damaged", lambda: dinov2(tiny[1], PIXELS, ()))(IMAGE).shape == (2, WIDTH)


def test_positions_are_resampled_by_the_bicubic_rule_of_pytorch():
    """Halving puts each centre between two samples, where that rule's taps are -3/32, 19/32, 19/32 and -3/32."""
    impulse = np.zeros((8, 8))
    impulse[3, 3] = 1
    taps = np.array([0, 19 / 32, -3 / 32, 0])
    assert _resample(impulse.reshape(64, 1), 4).reshape(4, 4) == pytest.approx(np.outer(taps, taps))


def test_the_real_encoder_tells_leaves_apart_whatever_their_batch():
    rng, encoder = np.random.default_rng(0), Dinov2Small()
    pictures = [Picture.from_array(np.asarray(draw_leaf(tree, rng))) for tree in ("oak", "oak", "willow")]
    values = encoder.column(encoder.compute(pictures))
    assert np.array_equal(encoder.compute(pictures[1:2])[0], values[1])
    _, same, other = encoder.distance(values[:1], values)[0]
    assert same < other / 2


def test_onnx_runtime_is_kept_from_reporting_home(tmp_path):
    """With telemetry on, it leaves a device id in the home folder as soon as it is imported."""
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = (
        "import pictaxa.descriptors.neural.runtime, os; assert os.environ['ORT_DISABLE_TELEMETRY']; import onnxruntime"
    )
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(tmp_path.rglob("*"))
