"""SigLIP 2 through transformers and PyTorch, in the peer's environment. It knows nothing of pictaxa.

    words_peer.py FOLDER OUT.csv "everyday words" a,b,c

`plain` is the model's own sigmoid for the prompt of transformers' pipeline. `probability` is that sigmoid for the bare
word relative to the everyday words, so it ranks as pictaxa's method does.
"""

import csv
import sys
from pathlib import Path

import torch
from PIL import Image, ImageOps
from transformers import AutoModel, AutoProcessor

NAME = "google/siglip2-base-patch16-224"
BATCH = 16


@torch.inference_mode()
def main(folder: str, output: str, everyday: str, listed: str) -> None:
    model, processor = AutoModel.from_pretrained(NAME).eval(), AutoProcessor.from_pretrained(NAME)
    labels, paths = listed.split(","), sorted(Path(folder).glob("*.jpg"))
    texts = [*labels, *(f"this is a photo of {label}." for label in labels), *everyday.split()]
    tokens = processor(text=texts, padding="max_length", max_length=64, return_tensors="pt")
    vectors = torch.nn.functional.normalize(model.text_model(input_ids=tokens.input_ids).pooler_output)
    bare, prompted, usual = vectors.split([len(labels), len(labels), len(everyday.split())])
    with Path(output).open("w", newline="", encoding="utf-8") as table:
        writer = csv.writer(table)
        writer.writerow(["path", "label", "probability", "plain"])
        for batch in (paths[start : start + BATCH] for start in range(0, len(paths), BATCH)):
            images = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in batch]
            pixels = processor(images=images, return_tensors="pt").pixel_values
            photos = torch.nn.functional.normalize(model.vision_model(pixel_values=pixels).pooler_output)
            cosines = torch.stack([photos @ (bare - usual.mean(0)).T, photos @ prompted.T], dim=2)
            scores = torch.sigmoid(cosines * model.logit_scale.exp() + model.logit_bias).tolist()
            for path, row in zip(batch, scores, strict=True):
                writer.writerows((path.name, label, *pair) for label, pair in zip(labels, row, strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
