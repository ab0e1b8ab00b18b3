import csv
import io
import json
import os

import numpy as np
import pytest

from pictaxa import PictaxaError, results
from pictaxa.results import Table

TABLE = Table(
    {
        "path": np.array(["a,\r{b}.jpg", "=1+1", "é\x1b"], dtype=object),
        "score": np.array([0.1, np.nan, -12.5], np.float32),
    }
)


def written(table, format):
    table.write(stream := io.StringIO(), format)
    return stream.getvalue()


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(results, "_BLOCK_ROWS", 2)


def test_csv_reads_back_and_holds_no_formula():
    rows = list(csv.reader(io.StringIO(written(TABLE, "csv"), newline="")))
    assert rows == [["path", "score"], ["a,\r{b}.jpg", "0.1"], ["'=1+1", ""], ["é\x1b", "-12.5"]]


def test_json_has_null_for_what_is_unknown():
    assert [row["score"] for row in json.loads(written(TABLE, "json"))] == [0.1, None, -12.5]


def test_a_printed_table_is_aligned_and_cannot_steer_the_terminal():
    assert written(TABLE, "table").splitlines() == [
        "path           score",
        "a,\\r{b}.jpg    0.100",
        "=1+1",
        "é\\x1b        -12.500",
    ]


def test_an_empty_table_keeps_its_headings():
    empty = Table.from_rows(["path"], [])
    assert [written(empty, format) for format in ("csv", "table", "json")] == ["path\n", "path\n", "[\n]\n"]


@pytest.mark.parametrize(("name", "cause"), [("a.xls", "which format"), ("no/a.csv", "no folder"), ("", "is a folder")])
def test_a_place_that_will_not_do_is_refused(tmp_path, name, cause):
    with pytest.raises(PictaxaError, match=cause):
        TABLE.save(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    TABLE.save(link)
    assert link.is_symlink()
    assert (real.read_bytes()[:4], real.stat().st_mode & 0o777) == (b"path", 0o600)
