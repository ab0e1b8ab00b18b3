"""Times the review page over a catalog of made-up photos, in Chromium.

    python -m benchmarks.review [--photos 100000]

The vectors are made up. The files are links to a few drawn leaves of 12 megapixels, so thumbnails take real work.
"""

import argparse
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.made_up import made_up
from benchmarks.processes import PICTAXA, processor
from pictaxa.catalog import statements
from pictaxa.catalog.database import Catalog
from pictaxa.sample import TREES, draw_leaf

ROUNDS = 5
ANSWERS = 10
"""To a round. All but the first arrive while the model is learning."""
_SCREEN_IS_THERE = """() => {
    const pictures = [...document.querySelectorAll("#review-view .tile img")];
    return pictures.length && pictures.every((one) => one.complete && one.naturalWidth) && pictures.length;
}"""


def prepare(size: int, place: Path) -> None:
    """A copy of the made-up catalog in which its labels are answers, and a file for each of its photos."""
    with made_up(size) as collection, closing(sqlite3.connect(place / "catalog.sqlite")) as copy:
        files = collection.folder.photos().listing.files
        with closing(sqlite3.connect(collection.folder.catalog.path)) as original:
            original.backup(copy)
    with closing(Catalog(place / "catalog.sqlite")) as catalog:
        statements.set_answers(catalog, statements.load(catalog, "keywords").said)
    rng = np.random.default_rng(0)
    for tree in TREES:
        draw_leaf(tree, rng).resize((4000, 3000)).save(place / f"{tree}.jpg", quality=92)
    for folder in {file.rpartition("/")[0] for file in files}:
        (place / "photos" / folder).mkdir(parents=True)
    for file, tree in zip(files, cycle(TREES)):
        (place / "photos" / file).symlink_to(place / f"{tree}.jpg")


@contextmanager
def running(place: Path) -> Iterator[str]:
    options = ["--catalog", place / "catalog.sqlite", "--no-scan", "--labels", "none"]
    command = [*PICTAXA, "review", place / "photos", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def screen(browser: Browser, url: str) -> Iterator[tuple[Page, float]]:
    """A tab with an empty cache, and the time at which all pictures of its first screen were there."""
    with closing(browser.new_page(viewport={"width": 1366, "height": 768})) as page:
        page.set_default_timeout(300_000)
        page.goto(url)
        page.wait_for_function(_SCREEN_IS_THERE)
        yield page, page.evaluate("performance.now()") / 1000


def wait_for(api: httpx.Client, work: str) -> None:
    while (status := api.get("status").json())[work] or status["indexing"]:
        time.sleep(0.05)
    if trouble := status["trouble"] or status["unlearnable"]:
        raise SystemExit(trouble)


def answer(api: httpx.Client, seconds: dict[str, list[float]]) -> None:
    photos = api.post("screen", json={"size": ANSWERS}).json()["photos"]
    for photo in photos:
        start = time.perf_counter()
        api.post("answers", json={"said": {photo["id"]: dict.fromkeys(photo["proposed"], True)}}).raise_for_status()
        seconds["An answer saved"].append(time.perf_counter() - start)
        time.sleep(0.1)
    wait_for(api, "proposing")
    api.post("screen", json={"size": 21}).raise_for_status()
    seconds["New proposals, after the last answer"].append(time.perf_counter() - start)
    wait_for(api, "learning")
    seconds["New counts and estimate for all photos"].append(time.perf_counter() - start)


def scroll(page: Page) -> str:
    page.keyboard.press("/")
    page.locator("[role=search] input").fill("year > 2000")
    page.keyboard.press("Enter")
    page.locator("#search-view .tile").first.wait_for()
    page.evaluate("performance.clearResourceTimings(), performance.setResourceTimingBufferSize(1e6)")
    for _ in range(5):
        page.evaluate("document.querySelector('#search-view .grid').scrollBy(0, 600)")
        page.wait_for_timeout(1000)
    loaded = page.evaluate("performance.getEntriesByType('resource').filter((one) => one.name.endsWith('.jpg')).length")
    return f"Scrolling five screens into {page.locator('.outcome').inner_text()} loaded {loaded} thumbnails."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    seconds: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        prepare(arguments.photos, place := Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        start = time.perf_counter()
        with running(place) as url, httpx.Client(base_url=f"{url}api/", timeout=300, trust_env=False) as api:
            with screen(browser, url):
                seconds["From starting the command to the first screen"].append(time.perf_counter() - start)
            wait_for(api, "learning")
            for _ in range(arguments.rounds):
                with screen(browser, url) as (_, shown):
                    seconds["First screen of a new tab, with all its pictures"].append(shown)
                answer(api, seconds)
            with screen(browser, url) as (page, _):
                scrolled = scroll(page)
    print(f"{arguments.photos:,} photos, on {processor()[0]}.\n\n| | Median | Slowest |\n|---|---|---|")
    for name, spans in seconds.items():
        print(f"| {name} | {np.median(spans):.3f} s | {max(spans):.3f} s |")
    print(f"\n{scrolled}")


if __name__ == "__main__":
    main()
