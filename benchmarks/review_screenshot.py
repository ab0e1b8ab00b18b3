"""Makes docs/images/review.png from the demo's drawn leaves.

python -m benchmarks.review_screenshot
"""

import io
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from pictaxa import Collection
from pictaxa.sample import TREES, draw_leaf
from pictaxa.web import Server

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "review.png"
PHOTOS, TAUGHT = 240, 48
_READY = """() => {
    const pictures = [...document.querySelectorAll(".tile img")];
    return document.querySelector("#estimate") && pictures.length && pictures.every((one) => one.naturalWidth);
}"""


def main() -> None:
    rng = np.random.default_rng(0)
    trees = {f"IMG_{number + 1:04}.jpg": list(TREES)[number % len(TREES)] for number in range(PHOTOS)}
    with tempfile.TemporaryDirectory() as place, sync_playwright() as playwright:
        (root := Path(place, "leaves")).mkdir()
        for name, tree in trees.items():
            draw_leaf(tree, rng).save(root / name, quality=90)
        with Collection(root) as leaves:
            leaves.index()
            for name in list(trees)[:TAUGHT]:
                leaves.answers.say_of(name, trees[name])
        with Server(leaves.folder) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(server.url)
            page.wait_for_function(_READY, timeout=300_000)
            Image.open(io.BytesIO(page.screenshot())).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
