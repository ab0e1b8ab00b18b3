"""The peer: what a capable user writes in an afternoon, with transformers, PyTorch and scikit-learn.

It runs in an environment of its own (`make peer`), and knows nothing of pictaxa.

    peer.py embed FOLDER OUT.npz            the vectors of a folder's JPEGs, for measuring accuracy
    peer.py learn FOLDER TABLE MODEL        TABLE has the columns path and label
    peer.py tag FOLDER MODEL OUT.csv
"""

import argparse
import csv
import os
from collections.abc import Callable
from pathlib import Path

import joblib
import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from transformers import AutoImageProcessor, AutoModel

NAME = "facebook/dinov2-small"
BATCH = 16


def encoder(engine: str) -> Callable[[torch.Tensor], np.ndarray]:
    """From a batch of pixels to `pooler_output`. An `engine` is a float type of PyTorch, or an ONNX file."""
    if engine.endswith(".onnx"):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from onnxruntime import InferenceSession

        if not Path(engine).exists():
            example = (torch.zeros(2, 3, 224, 224),)
            model, axes = AutoModel.from_pretrained(NAME).eval(), {"pixels": [0]}
            torch.onnx.export(model, example, engine, input_names=["pixels"], dynamic_axes=axes, dynamo=False)
        session = InferenceSession(engine)
        return lambda pixels: session.run(None, {"pixels": pixels.numpy()})[1]
    dtype = getattr(torch, engine)
    model = AutoModel.from_pretrained(NAME, dtype=dtype).eval()
    return lambda pixels: model(pixel_values=pixels.to(dtype)).pooler_output.float().numpy()


def embed(paths: list[Path], engine: str) -> np.ndarray:
    processor, encode = AutoImageProcessor.from_pretrained(NAME), encoder(engine)
    vectors = []
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths[start : start + BATCH]]
            vectors.append(encode(processor(images=images, return_tensors="pt").pixel_values))
    return np.concatenate(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("verb", choices=["embed", "learn", "tag"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--engine", default="float32", help="float32, bfloat16, or a FILE.onnx to export to and run")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.jpg"))
    names = [path.name for path in paths]
    vectors = embed(paths, arguments.engine)
    if arguments.verb == "embed":
        np.savez(arguments.files[0], names=names, vectors=vectors)
    elif arguments.verb == "learn":
        with arguments.files[0].open(encoding="utf-8") as table:
            labels = {row["path"]: row["label"] for row in csv.DictReader(table)}
        classifier = LogisticRegression(max_iter=1000).fit(vectors, [labels[name] for name in names])
        joblib.dump(classifier, arguments.files[1])
    else:
        classifier = joblib.load(arguments.files[0])
        probabilities = classifier.predict_proba(vectors)
        best = classifier.classes_[probabilities.argmax(axis=1)]
        with arguments.files[1].open("w", newline="", encoding="utf-8") as table:
            rows = zip(names, best, probabilities.max(axis=1), strict=True)
            csv.writer(table).writerows([("path", "label", "probability"), *rows])


if __name__ == "__main__":
    main()
