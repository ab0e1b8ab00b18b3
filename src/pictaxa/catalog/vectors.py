"""Arrays by image, stored many to a row: a row for each would be too slow to search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from pictaxa.catalog.database import Catalog

_NUMBER = np.dtype("<i8")


@dataclass
class _Places:
    """For each image id, the block that holds it (0 if none does) and its position there."""

    blocks: list[int] = field(default_factory=list)
    block: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    position: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))

    def reach(self, image: int) -> None:
        if image >= len(self.block):
            self.block, self.position = (np.pad(known, (0, image + 1)) for known in (self.block, self.position))


class Vectors:
    """Values under a key. A value never changes, since an image does not and the key names how it was computed."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._places: dict[str, _Places] = {}

    def put(self, key: str, images: Sequence[int] | np.ndarray, values: Sequence[np.ndarray] | np.ndarray) -> None:
        """Store one array per image; their lengths may differ."""
        ends = np.cumsum([value.nbytes for value in values], dtype=_NUMBER)
        data = b"".join(value.tobytes() for value in values)
        self._catalog.run(
            "INSERT INTO blocks (key, images, ends, data) VALUES (?, ?, ?, ?)",
            *(key, np.asarray(images, _NUMBER).tobytes(), ends.tobytes(), data),
        )

    def any(self, key: str) -> bool:
        return bool(self._catalog.value("SELECT 1 FROM blocks WHERE key = ? LIMIT 1", key))

    def has(self, key: str, images: np.ndarray) -> np.ndarray:
        """bool[n]."""
        return self._locate(key, images).block[images] > 0

    def order(self, key: str, images: np.ndarray) -> np.ndarray:
        """The positions of `images`, such that reading them piece by piece visits each block once."""
        return np.argsort(self._locate(key, images).block[images], kind="stable")

    def get(self, key: str, images: np.ndarray, dtype: type[np.generic], size: int) -> np.ndarray:
        """[n, size], with zeros for an image that has no value."""
        values = np.zeros((len(images), size), dtype)
        for rows, positions, _, data in self._read(key, images):
            values[rows] = np.frombuffer(data, dtype).reshape(-1, size)[positions]
        return values

    def get_ragged(self, key: str, images: np.ndarray, dtype: type[np.generic]) -> list[np.ndarray]:
        """Flat arrays of any length, empty for an image that has no value."""
        values = [np.zeros(0, dtype)] * len(images)
        for rows, positions, ends, data in self._read(key, images):
            edges = np.append(0, np.frombuffer(ends, _NUMBER))
            for row, position in zip(rows, positions, strict=True):
                values[row] = np.frombuffer(data[edges[position] : edges[position + 1]], dtype)
        return values

    def drop(self, prefix: str, keep: str) -> None:
        """Remove the values of every key that starts with `prefix`, except those of `keep`."""
        stale = "FROM blocks WHERE substr(key, 1, ?) = ? AND key != ?"
        if self._catalog.value(f"SELECT id {stale} LIMIT 1", len(prefix), prefix, keep):
            self._catalog.run(f"DELETE {stale}", len(prefix), prefix, keep)

    def _read(self, key: str, images: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, bytes, bytes]]:
        """For each block that is needed: the rows that it serves, their positions in it, its ends and its data."""
        with self._catalog.transaction(writes=False):
            places = self._locate(key, images)
            blocks = places.block[images]
            order = np.argsort(blocks, kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
                if len(rows) and (block := int(blocks[rows[0]])):
                    [(ends, data)] = self._catalog.run("SELECT ends, data FROM blocks WHERE id = ?", block)
                    yield rows, places.position[images[rows]], ends, data

    def _locate(self, key: str, images: np.ndarray) -> _Places:
        """Catch up with the blocks that were written since the last call, by this program or by another."""
        places = self._places.setdefault(key, _Places())
        with self._catalog.transaction(writes=False):
            if places.blocks and not self._catalog.value("SELECT id FROM blocks WHERE id = ?", places.blocks[0]):
                places = self._places[key] = _Places()
            last = places.blocks[-1] if places.blocks else 0
            for block, held in self._catalog.stream(
                "SELECT id, images FROM blocks WHERE key = ? AND id > ? ORDER BY id", key, last
            ):
                ids = np.frombuffer(held, _NUMBER)
                places.reach(int(ids.max(initial=0)))
                places.block[ids], places.position[ids] = block, np.arange(len(ids))
                places.blocks.append(block)
        places.reach(int(images.max(initial=0)))
        return places
