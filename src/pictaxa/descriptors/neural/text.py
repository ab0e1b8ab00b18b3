"""SigLIP 2's text tower."""

from collections.abc import Sequence

import numpy as np
import xxhash

from pictaxa.descriptors.neural import runtime
from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.descriptors.neural.weights import TENSORS, TOKENIZER, Weights
from pictaxa.storage import cache_folder, replacing

LENGTH = 64
"""Texts are padded or cut to this many tokens, and put in lower case, as they were in training."""


def embed_texts(texts: Sequence[str]) -> np.ndarray:
    """float32[n, width] of length 1: its product with `Siglip2().features(...)` is the cosine of text and photo.

    Starting the tower takes seconds, so each text's vector is kept in the cache folder.
    """
    weights = Siglip2.weights
    folder = cache_folder() / f"texts-{weights.fingerprint}"
    folder.mkdir(exist_ok=True)
    texts = [text.lower().encode(errors="replace").decode() for text in texts]
    paths = {text: folder / xxhash.xxh3_128_hexdigest(text.encode()) for text in texts}
    if new := [text for text, path in paths.items() if not path.exists()]:
        for text, vector in zip(new, _encode(weights, new), strict=True):
            with replacing(paths[text]) as draft:
                draft.write_bytes((vector / np.linalg.norm(vector)).astype("<f4").tobytes())
    return np.array([np.fromfile(paths[text], "<f4") for text in texts]).reshape(len(texts), weights.width)


def _encode(weights: Weights, texts: list[str]) -> list[np.ndarray]:
    from safetensors import safe_open
    from tokenizers import Tokenizer

    from pictaxa.descriptors.neural.architectures import siglip_text

    tensors = weights.fetch(TENSORS)
    tokenizer = Tokenizer.from_file(str(weights.fetch(TOKENIZER))).compile()
    run = runtime.load(f"siglip2-text-{weights.fingerprint}-v1", lambda: siglip_text(tensors))
    # The table of embeddings is half of the download, so only the rows that a text needs are read from it.
    table = safe_open(tensors, "np").get_slice("text_model.embeddings.token_embedding.weight")
    vectors = []
    for text in texts:
        ids = list(tokenizer.encode(text).ids)  # the publisher's tokenizer.json pads to LENGTH, but does not cut
        ids = ids[: LENGTH - 1] + ids[-1:]
        vectors.append(run(np.stack([table[token : token + 1] for token in ids], axis=1))[0])
    return vectors
