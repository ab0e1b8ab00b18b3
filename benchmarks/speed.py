"""Speed and peak memory of our recipes and of the peer, as whole processes on new photos with cold catalogs."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import inputs
from benchmarks.accuracy import RECIPES
from benchmarks.datasets import DATA, WORK, collection, folder, lesson
from benchmarks.processes import PICTAXA, Run, peer, processor, timed
from pictaxa import Collection, Model
from pictaxa.learning.batch import Batch
from pictaxa.model.fitting import learn_from
from pictaxa.model.recipe import Recipe
from pictaxa.photos.picture import Picture
from pictaxa.photos.read import open_picture
from pictaxa.results import Table

Runs = dict[str, dict[str, Run]]
"""By job, and then by contestant."""
WEB, CAMERA, LEARN = "tag 900 web-size photos", "tag 100 camera JPEGs", "learn 928 photos"


def runs(recipes: Sequence[str] = RECIPES) -> Runs:
    """Every contestant's model is learned from the training leaves beforehand, and all downloads are done."""
    found: Runs = {WEB: {}, CAMERA: {}, LEARN: {}}
    folders = {WEB: inputs.web_size(), CAMERA: inputs.camera_size()}
    engines = {"peer": "float32", "peer, ONNX Runtime": str(WORK / "peer.onnx")}
    if processor()[1] & {"avx512_bf16", "amx_bf16"}:
        engines["peer, bfloat16"] = "bfloat16"
    with tempfile.TemporaryDirectory() as name:
        scratch, leaves, table = Path(name), folder("leaves", "test"), DATA / "leaves" / "test.csv"
        found[LEARN]["peer"] = peer("learn", leaves, table, scratch / "peer")
        learn = ("learn", leaves, "--labels", table, "-o", scratch / "cold.model")
        found[LEARN]["default"] = timed(*PICTAXA, *learn, "--catalog", scratch / "learn.sqlite")
        if not (WORK / "peer.onnx").exists():
            peer("embed", inputs.web_size(4), scratch / "warm-up", "--engine", WORK / "peer.onnx")
        for number, (job, photos) in enumerate(folders.items()):
            for contestant, engine in engines.items():
                if job == WEB or contestant == "peer":
                    found[job][contestant] = peer("tag", photos, scratch / "peer", scratch / "tags", "--engine", engine)
            for recipe in recipes:
                found[job][recipe] = _tag(photos, _model(recipe), scratch / f"{recipe}{number}.sqlite")
    return found


def table(found: Runs) -> Table:
    rows = [
        (job, name, f"{run.seconds:.1f}", f"{by_name['peer'].seconds / run.seconds:.1f}x", round(run.megabytes))
        for job, by_name in found.items()
        for name, run in by_name.items()
    ]
    return Table.from_rows(("job", "contestant", "seconds", "speed", "peak MB"), rows)


def others() -> Table:
    """What has no counterpart in the peer. All of it is with `default`."""
    model = _model("default")
    with tempfile.TemporaryDirectory() as name:
        sizes = (300, 3000)
        first = [_tag(inputs.web_size(size), model, Path(name, f"{size}.sqlite")) for size in sizes]
        again = _tag(inputs.web_size(3000), model, Path(name, "3000.sqlite"))
        rows = [
            *(
                (f"peak memory, tagging {size:,} new photos", f"{run.megabytes:.0f} MB")
                for size, run in zip(sizes, first, strict=True)
            ),
            ("tag again, 3,000 unchanged photos", f"{again.seconds:.2f} s"),
            ("pictaxa --help", f"{timed(*PICTAXA, '--help').seconds:.2f} s"),
            ("learn again after 20 new labels, 3,044 photos", f"{_learn_again(Path(name)):.2f} s"),
            ("same label as from a full decode, 300 leaves at 12 MP", f"{_agreement(Model.load(model)):.1%}"),
        ]
    return Table.from_rows(("what", "measured"), rows)


def _model(recipe: str) -> Path:
    path, chosen = WORK / f"leaves-{recipe}.model", Recipe.named(recipe)
    learn_from(chosen, lesson("leaves", "train")).save(path)
    return path


def _tag(photos: Path, model: Path, catalog: Path) -> Run:
    return timed(*PICTAXA, "tag", photos, "--model", model, "--catalog", catalog, "-o", catalog.with_suffix(".csv"))


def _learn_again(scratch: Path) -> float:
    lines, labels = (DATA / "leaves" / "train.csv").read_text().splitlines(keepends=True), scratch / "labels.csv"
    with collection("leaves", "train") as leaves:
        leaves.index()
        leaves.folder.catalog.run("VACUUM INTO ?", str(scratch / "again.sqlite"))
    command = ("learn", folder("leaves", "train"), "--catalog", scratch / "again.sqlite", "--labels", labels)
    for kept in (lines[:-20], lines):
        labels.write_text("".join(kept))
        seconds = timed(*PICTAXA, *command, "-o", scratch / "again.model").seconds
    return seconds


def _agreement(model: Model) -> float:
    photos = inputs.enlarged_leaves()
    with Collection(photos, WORK / "enlarged.sqlite") as enlarged:
        scaled = enlarged.lesson(model.descriptors).photos
        ours = model.scores(Batch(scaled, scaled.rows)).argmax(axis=1)
    [descriptor] = {one.key: one for one in model.descriptors}.values()
    pictures = map(open_picture, sorted(photos.glob("*.jpg")))
    whole = (Picture(one.size, lambda _, one=one: one.at_least(*one.size)) for one in pictures)
    values = descriptor.column([descriptor.compute([picture])[0] for picture in whole])
    return float((model.scores(Batch.of({descriptor: values})).argmax(axis=1) == ours).mean())


if __name__ == "__main__":
    print(processor()[0])
    for result in (others(),) if sys.argv[1:] == ["others"] else (table(runs(sys.argv[1:] or RECIPES)),):
        result.write(sys.stdout, "table")
