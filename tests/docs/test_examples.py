"""The commands and the Python in the README and the docs run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import ExifTags, Image

from pictaxa import Collection
from pictaxa.cli import app
from pictaxa.sample import draw_leaf

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SPECIES = {
    "Quercus robur": "oak",
    "Quercus ilex": "holly",
    "Acer campestre": "maple",
    "Fagus sylvatica": "beech",
    "Salix alba": "willow",
    "Ginkgo biloba": "ginkgo",
}


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, text) for language, text in found if language in languages]


def commands(text):
    """The arguments of each line that calls pictaxa, up to a pipe or a redirection."""
    for line in text.replace("\\\n", " ").splitlines():
        if line.strip().startswith("pictaxa "):
            words = shlex.split(line, comments=True)[1:]
            yield words[: next((at for at, word in enumerate(words) if word in ("|", ">", "&")), None)]


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("docs"), np.random.default_rng(0)
    (root / "photos").mkdir()
    lines = ["path,label,plant"]
    for name, tree in SPECIES.items():
        (root / "herbarium" / name).mkdir(parents=True)
        for number in range(8):
            draw_leaf(tree, rng).save(root / "herbarium" / name / f"{number}.jpg")
    for number, (name, tree) in enumerate([*SPECIES.items()] * 2, 1):
        exif = Image.Exif()
        exif.update({ExifTags.Base.Make: "NIKON CORPORATION", ExifTags.Base.Model: "NIKON D90"})
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{2020 + number % 6}:{number:02}:01 12:00:00"
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (43.0, 30.0 + number, 0.0), 3: "E", 4: (3.0, 53.0, 0.0)})
        draw_leaf(tree, rng).save(root / "photos" / f"IMG_{number:04}.jpg", exif=exif)
        lines.append(f"IMG_{number:04}.jpg,{name},{number}")
    (root / "labels.csv").write_text("\n".join(lines))
    for name in ("leaf.jpg", "leaf2.jpg"):
        draw_leaf("oak", rng).save(root / name, exif=exif)
    with Collection(root / "herbarium") as herbarium, Collection(root / "photos") as photos:
        herbarium.learn().save(root / "trees.model")
        photos.index()
    return root


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.stem)
def test_a_pages_examples_run(page, sample, tmp_path, monkeypatch, pictaxa_cli):
    monkeypatch.chdir(shutil.copytree(sample, tmp_path / "here"))
    names = {}
    for language, text in blocks(page, "sh", "python", "toml"):
        if language == "python":
            exec(text, names)
        elif language == "sh":
            for arguments in commands(text):
                ran = pictaxa_cli(*arguments)
                assert ran.status == 0, f"pictaxa {shlex.join(arguments)}\n{ran.err}"
        elif named := re.match(r"# (\S+\.toml)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_that_cannot_run_here_are_well_formed(page):
    group = typer.main.get_command(app)
    for _, text in blocks(page, "console"):
        for name, *arguments in commands(text):
            assert group.commands[name].make_context(name, arguments).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], target
