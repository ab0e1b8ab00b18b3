"""A small album of coloured squares, and SigLIP 2 with tiny random weights."""

import hashlib
import json
import logging

import numpy as np
import pytest
from safetensors.numpy import save_file

from pictaxa import Collection
from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.descriptors.neural.weights import TENSORS, TOKENIZER, Weights
from pictaxa.learning.scorers.label_names import EVERYDAY
from tests.painting import paint

FACTS = """path,taken,latitude,longitude,camera,rating,Leaf size,observer
red/0.png,2020-05-31T23:30:10+02:00,43.61,3.88,NIKON D90,5,9,Zoé
red/1.png,2020-06-01,43.70,3.88,NIKON D90,3,10,Ann [sic]
red/2.png,2021-02-01,48.86,2.35,Canon EOS,,"2.5",
green/0.png,2019-12-31T08:00:00,0.5,179.9,,4,100,Zoé
"""


@pytest.fixture(autouse=True)
def in_this_process(caplog, monkeypatch):
    """Worker processes would not see the stand-in encoder."""
    monkeypatch.setenv("PICTAXA_WORKERS", "0")
    caplog.set_level(logging.INFO, "pictaxa")


@pytest.fixture
def album(tmp_path):
    """Six photos in a folder for each colour, of which the first four are labelled."""
    root = tmp_path / "album"
    species = {"red": "Quercus ilex", "green": "Quercus robur", "blue": "Érable à sucre"}
    rows = ["path,label"]
    for colour in species:
        for number in range(6):
            paint(root / colour / f"{number}.png", colour)
        rows += [f"{colour}/{number}.png,{species[colour]}" for number in range(4)]
    (tmp_path / "labels.csv").write_text("\n".join(rows), "utf-8")
    (tmp_path / "facts.csv").write_text(FACTS, "utf-8")
    with Collection(root, labels=tmp_path / "labels.csv", facts=tmp_path / "facts.csv") as collection:
        yield collection


@pytest.fixture
def model(album, quick):
    return album.learn(recipe=quick)


@pytest.fixture(scope="session")
def tiny_siglip_files(tmp_path_factory):
    folder, rng, width = tmp_path_factory.mktemp("siglip"), np.random.default_rng(0), 64
    words = ["?", "dog", "beach", "sunset", "on", "a", *EVERYDAY.split()]
    padding = {"direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "padding": {"strategy": {"Fixed": 64}, **padding},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "?", "vocab": {word: at for at, word in enumerate(words)}},
    }
    (folder / TOKENIZER).write_text(json.dumps(tokenizer))
    layers = [
        "text_model.head",
        *(f"vision_model.head.{name}" for name in ("attention.out_proj", "mlp.fc1", "mlp.fc2")),
    ]
    norms = ["text_model.final_layer_norm", "vision_model.post_layernorm", "vision_model.head.layernorm"]
    for block in ("text_model.encoder.layers.0", "vision_model.encoder.layers.0"):
        layers += [f"{block}.self_attn.{name}_proj" for name in ("q", "k", "v", "out")]
        layers += [f"{block}.mlp.fc1", f"{block}.mlp.fc2"]
        norms += [f"{block}.layer_norm1", f"{block}.layer_norm2"]
    shapes = {f"{layer}.weight": (width, width) for layer in layers} | {
        "text_model.embeddings.token_embedding.weight": (len(words), width),
        "vision_model.embeddings.patch_embedding.weight": (width, 3, 16, 16),
        "vision_model.head.probe": (1, 1, width),
        "vision_model.head.attention.in_proj_weight": (3 * width, width),
    }
    tensors = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}
    tensors |= {f"{norm}.weight": np.ones(width) for norm in norms}
    tensors |= {
        f"{name}.bias": np.zeros(width) for name in (*layers, *norms, "vision_model.embeddings.patch_embedding")
    }
    tensors["vision_model.head.attention.in_proj_bias"] = np.zeros(3 * width)
    for tower, length in (("text", 64), ("vision", 196)):
        tensors[f"{tower}_model.embeddings.position_embedding.weight"] = np.zeros((length, width))
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / TENSORS)
    return folder


@pytest.fixture
def tiny_siglip(tiny_siglip_files, monkeypatch):
    contents = {name: (tiny_siglip_files / name).read_bytes() for name in (TENSORS, TOKENIZER)}
    files = {name: (len(data), hashlib.sha256(data).hexdigest()) for name, data in contents.items()}
    monkeypatch.setattr(Siglip2, "weights", Weights("test/tiny-siglip", "", files, width=64))
    monkeypatch.setenv("PICTAXA_MODELS", str(tiny_siglip_files))
    monkeypatch.setenv("PICTAXA_CACHE", str(tiny_siglip_files / "cache"))
