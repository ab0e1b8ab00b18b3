from pathlib import Path

import numpy as np
import pytest

from pictaxa import Collection, Model
from tests.painting import paint

CONCEPTS = Path(__file__).parents[2] / "examples" / "imageclef-2009.toml"
LABELS = {"yellow": "Day;Trees", "blue": "Day;Sea", "grey": "Night", "red": "Night;Food"}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("concepts")
    rows = ["path,label", "lone.jpg,Day;Snow"]
    paint(root / "train" / "lone.jpg", "green")
    for colour, labels in LABELS.items():
        rows += [f"{paint(root / 'train' / f'{colour}{n}.jpg', colour).name},{labels}" for n in range(6)]
        paint(root / "new" / f"{colour}.jpg", colour)
    paint(root / "new" / "mixed.jpg", "blue", "grey")
    (root / "labels.csv").write_text("\n".join(rows))
    return Collection(root / "train", labels=root / "labels.csv", vocabulary=CONCEPTS), Collection(root / "new")


@pytest.mark.parametrize(
    "recipe", ["aveir-1", "aveir-2", "aveir-3", "aveir-4", "aveir-early", "aveir-late", "aveir-best1", "classic"]
)
def test_a_saved_model_tags_within_the_hierarchy(recipe, folders, tmp_path):
    training, new = folders
    training.learn(recipe=recipe).save(tmp_path / "concepts.model")
    tags = new.tag(Model.load(tmp_path / "concepts.model"), all_scores=True)
    p = {(row.path.removesuffix(".jpg"), row.label): row.probability for row in tags}
    assert p["blue", "Sea"] > 0.5 > p["red", "Sea"]
    assert p["red", "Night"] > 0.5 > p["yellow", "Night"]
    for photo in [*LABELS, "mixed"]:
        assert p[photo, "Day"] + p[photo, "Night"] < 1.001
        assert p[photo, "Water"] >= p[photo, "Sea"]
    assert np.isfinite(list(p.values())).all()
