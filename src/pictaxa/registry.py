"""Tables from a name to a class that is imported only when it is asked for."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

import msgspec

from pictaxa.errors import PictaxaError, did_you_mean

T = TypeVar("T")


class Registry(Generic[T]):
    """Dataclasses of one kind by name, each given as `module:Class` within one package."""

    def __init__(self, kind: str, package: str, places: dict[str, str]) -> None:
        self._kind, self._package, self._places = kind, package, places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __getitem__(self, name: str) -> type[T]:
        place = self._places.get(name.casefold())
        if place is None:
            hint = did_you_mean(name, self._places) or f" Choose from {', '.join(self._places)}."
            raise PictaxaError(f"There is no {self._kind} named {name!r}.{hint}")
        return resolve_name(f"{self._package}.{place}")

    def build(self, table: Mapping[str, Any], tag: str, nested: Callable[[type, Any], Any] | None = None) -> T:
        """The class that `table[tag]` names, with the rest of the table as its settings.

        `nested(type, value)` builds the settings that are not plain data.
        """
        if not isinstance(table, Mapping) or not isinstance(table.get(tag), str):
            raise PictaxaError(f'A {self._kind} needs `{tag} = "..."`, with one of {", ".join(self._places)}.')
        name, settings = table[tag], {key: value for key, value in table.items() if key != tag}
        built = self[name]
        known = [field.name for field in dataclasses.fields(built)]  # type: ignore[arg-type]
        for setting in settings.keys() - known:
            hint = did_you_mean(setting, known) or f" Its settings are: {', '.join(known) or 'none'}."
            raise PictaxaError(f"The {self._kind} {name!r} has no setting {setting!r}.{hint}")
        try:
            return msgspec.convert(settings, built, dec_hook=nested)
        except msgspec.ValidationError as error:
            raise PictaxaError(f"A setting of the {self._kind} {name!r} is wrong: {error}. Correct it.") from None
