"""The real encoder on real photos."""

import csv

import pictaxa
from pictaxa import Collection


def test_ten_species_are_learned_from_five_leaves_each(data, tmp_path):
    rows = {split: list(csv.DictReader((data / "leaves" / f"{split}.csv").open())) for split in ("train", "test")}
    species = sorted({row["label"] for row in rows["test"]})[::4][:10]
    for split, most in (("train", 5), ("test", 4)):
        for name in species:
            photos = [row["path"] for row in rows[split] if row["label"] == name and row["type"] != "photograph"]
            (tmp_path / split / name).mkdir(parents=True)
            for photo in photos[:: max(1, len(photos) // most)][:most]:
                (tmp_path / split / name / photo).symlink_to(data / "leaves" / split / photo)
    assert Collection(tmp_path / "test").evaluate(train=tmp_path / "train").overall["top1"] >= 0.65  # the peer: 0.72


def test_the_demo_names_its_leaves_and_ends_with_the_next_command():
    account = pictaxa.demo()
    assert "12 of the 12 new leaves" in account
    assert account.splitlines()[-1].strip().startswith("pictaxa tag")
