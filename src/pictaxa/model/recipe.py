"""Recipes: trees of steps over descriptors, written as TOML."""

import os
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pictaxa.descriptors import Descriptor, descriptor
from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.learning import STEPS, Step
from pictaxa.results import Table

Kind = Literal["one_of", "many"]
"""Whether all labels are in one-of groups, or some are independent."""
KINDS: tuple[Kind, ...] = ("one_of", "many")
MOST_BYTES = 100_000
MOST_DEPTH = 30
MOST_TABLES = 2_000

_BUILT_IN = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Recipe:
    """A recipe with all that it includes written out, so that a model needs no other file."""

    name: str
    table: dict[str, Any]

    @classmethod
    def named(cls, name: "str | Path | Recipe") -> "Recipe":
        """A built-in recipe, or the TOML file at this path."""
        if isinstance(name, Recipe):
            return name
        path = _find(name, Path())
        recipe = cls(path.stem, _Includes().expanded(_parse(path), path.parent, 0))
        try:
            for kind in KINDS:
                recipe.step(kind)
        except PictaxaError as error:
            raise PictaxaError(f"In the recipe {name}: {error}") from None
        return recipe

    def step(self, kind: Kind) -> Step:
        """The root of the tree, with each `by_kind` decided."""

        def nested(wanted: type, value: Any) -> Any:
            if issubclass(wanted, Descriptor):
                return descriptor(value)
            if isinstance(value, dict) and value.get("step") == "by_kind":
                if value.keys() != {"step", *KINDS}:
                    raise PictaxaError("The step 'by_kind' takes two tables, `one_of` and `many`. Give just those.")
                return nested(wanted, value[kind])
            return STEPS.build(value, "step", nested)

        return nested(Step, self.table)

    def descriptors(self, kind: Kind) -> tuple[Descriptor, ...]:
        """All that learning reads."""
        return tuple({one.key: one for step in self.step(kind).walk() for one in step.own_descriptors()}.values())

    def facts(self, kind: Kind) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for step in self.step(kind).walk() for name in step.own_facts()))

    @cached_property
    def common_descriptors(self) -> tuple[Descriptor, ...]:
        """Those that learning reads whatever the kind of labels."""
        keys = {one.key for one in self.descriptors("many")}
        return tuple(one for one in self.descriptors("one_of") if one.key in keys)


def recipe(name: str | Path | None = None) -> Table | str:
    """The built-in recipes, with those for everyday use first; or one recipe as TOML to edit."""
    if name is not None:
        Recipe.named(name)
        return _find(name, Path()).read_text(encoding="utf-8-sig")
    first = ["default", "fast", "best", "classic"]
    paths = sorted(_BUILT_IN.glob("*.toml"), key=lambda path: ([*first, path.stem].index(path.stem), path.stem))
    return Table.from_rows(("name", "description"), [(path.stem, _parse(path)["description"]) for path in paths])


def _find(name: str | Path, beside: Path) -> Path:
    names = [path.stem for path in _BUILT_IN.glob("*.toml")]
    if isinstance(name, str) and name.casefold() in names:
        return _BUILT_IN / f"{name.casefold()}.toml"
    if not os.path.isfile(beside / name):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        hint = did_you_mean(str(name), names) or " `pictaxa recipe` lists the built-in ones."
        raise PictaxaError(f"There is no recipe or file named {str(name)[:200]!r}.{hint}")
    return beside / name


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MOST_BYTES:
        raise PictaxaError(f"{path} is larger than a recipe may be ({MOST_BYTES:,} bytes). Is it the right file?")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise PictaxaError(
            f"The recipe {path} is not TOML in UTF-8: {error}. `pictaxa recipe default` prints one to start from."
        ) from None


class _Includes:
    """Replaces each `recipe = "name"` by that recipe. Settings beside it override the included ones."""

    def __init__(self) -> None:
        self._tables = 0

    def expanded(self, value: Any, beside: Path, depth: int) -> Any:
        self._tables += isinstance(value, dict)
        if depth > MOST_DEPTH or self._tables > MOST_TABLES:
            raise PictaxaError(
                f"A recipe may nest {MOST_DEPTH} levels and hold {MOST_TABLES:,} tables. Does this one include itself?"
            )
        if isinstance(value, list):
            return [self.expanded(item, beside, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: item for key, item in value.items() if key not in ("recipe", "description")}
        own = {key: self.expanded(item, beside, depth + 1) for key, item in own.items()}
        if "recipe" not in value:
            return own
        path = _find(str(value["recipe"]), beside)
        return self.expanded(_parse(path), path.parent, depth + 1) | own
