import numpy as np
import pytest

from pictaxa.metrics.classification import Ranks
from pictaxa.metrics.plant_score import official_scores


def scores(*photos):
    ranks, types, authors, plants = map(np.array, zip(*photos, strict=True))
    return official_scores(Ranks(ranks.astype(float), ranks.astype(float)), types, authors, plants)


SCANS = [(1, "Scan", "A", "1"), (2, "Scan", "A", "1"), (4, "scan", "A", "2"), (1, "Scan", "B", "1")]


def test_each_author_and_each_plant_counts_once():
    wanted = {"score_2011": 0.625, "score_2011_scan": 0.625, "score_2012": 0.75, "score_2012_scan": 0.75}
    assert scores(*SCANS) == pytest.approx(wanted)
    assert scores(*SCANS, *[SCANS[3]] * 50) == pytest.approx(wanted)


def test_each_type_counts_once():
    found = scores(*SCANS, (2, "photograph", "A", "3"))
    assert (found["score_2011_photograph"], found["score_2012_photograph"]) == (0, 0.5)
    assert (found["score_2011"], found["score_2012"]) == (0.625 / 2, 1.25 / 2)


def test_photos_without_a_label_an_author_or_a_plant_do_not_count():
    others = [(np.nan, "photograph", "A", "1"), (9, "Scan", "", "1"), (9, "Scan", "C", "")]
    assert scores(*SCANS, *others) == scores(*SCANS)
    assert scores(*others) == {}
