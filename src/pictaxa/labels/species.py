"""Telling scientific names from other labels, by their form and their Latin endings."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

_LETTER = "[A-Za-z]"
_NAME = re.compile(
    rf"(?:×\s?|x\s)?(?P<genus>{_LETTER}{{2,}})\s(?:\({_LETTER}+\)\s)?"  # noqa: RUF001
    rf"(?P<mark>×\s?|[xX]\s|(?:cf|aff)\.?\s)?(?P<epithet>{_LETTER}{{2,}}(?:-{_LETTER}+)*)(?P<rest>[\s.].*)?"  # noqa: RUF001
)
_AFTER_EPITHET = re.compile(
    r"""\s(?:(?:subsp|ssp|var|f|cv|agg|s\.\s?l|x)\b.*    # a rank, or the other parent of a hybrid
        |[(×'‘].*                                        # a first author, or a cultivar
        |(?:[a-z]+\s)?[A-ZÀ-Þ].*                         # an author
        |[a-z]+(?:a|us|um|is|i|e|ns|es|or))              # a zoologist's subspecies""",  # noqa: RUF001
    re.VERBOSE,
)
_LATIN_GENUS = re.compile(r"(?:a|us|um|is|[aeiyn]x|er|on|o|[aeoypn]s|e|ur|ar)$")
_LATIN_EPITHET = re.compile(
    r"(?:a|us|um|is|i|ae|[ae]ns|[aeiyn]x|o|[oy]s|[dpt]es|ceps|[lj]or|[fg]er|(?:ns|str|ar|al)e)$"
)
_POSSIBLE_EPITHET = re.compile(r"[aeiosxmrn]$")
_STRICT_GENUS = re.compile(r"(?:ia|us|um)$")
"""Endings that vouch for any epithet in a species list: `Melia azedarach`."""
_ONLY_LATIN = re.compile(r"(?:us|um|[aeiy]x|is|ii|oides|folia|flora|ata|osa|estre)$")
_NOT_LATIN = re.compile(r"w|ck|sh|gh|ee|oo|ou|zz")
_ENGLISH = re.compile(
    r"baby|big|blue|bus|camera|common|cute|family|fire|home|horse|ice|lake|large|little|nature|office|orange|other|paper|"
    r"photo|purple|river|sea|silver|summer|super|tea|tennis|the|tiger|water|white|winter|christmas|santa|costa"
)


class Species(NamedTuple):
    """A scientific name."""

    genus: str
    named: bool
    """False for `Quercus sp.`, which names the genus alone."""


class _Binomial(NamedTuple):
    genus: str
    epithet: str
    conventional: bool
    """Written as the codes of nomenclature ask: `Quercus ilex L.`, not `Quercus_Ilex_2`."""
    latin: bool


def species_among(names: Collection[str]) -> dict[str, Species]:
    """Those of a source's label names that are scientific names.

    A name that is written by the rules and has Latin endings stands alone. `Acer_Campestre` or `Cornus mas` needs the
    company of others, since `Golden Gate` and `Red car` have the same form.
    """
    found, binomials = {}, {}
    for name in names:
        if not (parts := _NAME.fullmatch(" ".join(unicodedata.normalize("NFC", name).replace("_", " ").split()))):
            continue
        if parts["epithet"].lower() in ("sp", "spp", "spec", "indet"):
            if parts["epithet"].lower() != "spec" or parts["rest"] == ".":
                found[name] = Species(parts["genus"], named=parts["rest"] not in (None, "."))
        elif not _ENGLISH.fullmatch(parts["genus"].lower()):
            binomials[name] = _binomial(parts)
    plain = _plainly_species(binomials.values(), sum(len(name.replace("_", " ").split()) > 1 for name in names))
    latin = [one for one in binomials.values() if one.latin]
    any_style = plain and sum(one.conventional for one in latin) <= len(latin) / 2
    genera = {one.genus.lower() for one in latin if any_style or one.conventional}
    genera.update(species.genus.lower() for species in found.values())
    for name, one in binomials.items():
        in_style = any_style or one.conventional
        if (one.genus.lower() in genera and (plain or in_style)) or (plain and in_style and _possible(one)):
            found[name] = Species(one.genus, named=True)
    return found


def _binomial(parts: re.Match[str]) -> _Binomial:
    genus, epithet, rest = parts["genus"], parts["epithet"], parts["rest"]
    conventional = genus.istitle() and epithet.islower() and (not rest or bool(_AFTER_EPITHET.fullmatch(rest)))
    endings = _LATIN_GENUS.search(genus.lower()) and _LATIN_EPITHET.search(epithet.lower())
    return _Binomial(genus, epithet.lower(), conventional, bool(endings and not _NOT_LATIN.search(genus.lower())))


def _possible(name: _Binomial) -> bool:
    genus = name.genus.lower()
    epithets = _LATIN_EPITHET if genus.endswith(("e", "er")) else _POSSIBLE_EPITHET
    return bool(_STRICT_GENUS.search(genus) or (_LATIN_GENUS.search(genus) and epithets.search(name.epithet)))


def _plainly_species(binomials: Collection[_Binomial], names_of_several_words: int) -> bool:
    """Most names look Latin, and some in a way that Italian and Spanish names of people and places do not."""
    latin = [one for one in binomials if one.latin]
    telling = sum(
        one.conventional or any(_ONLY_LATIN.search(word.lower()) for word in (one.genus, one.epithet)) for one in latin
    )
    return len(latin) >= max(2, names_of_several_words / 2) and telling >= len(latin) / 3
