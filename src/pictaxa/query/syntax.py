"""The tree of a parsed query. Every node prints as text that parses back to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pictaxa.labels.vocabulary import fold

KEYWORDS = ("and", "or", "not")


def quote(text: str) -> str:
    """Any text as one string of the language."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spell(name: str) -> str:
    """A name as it stands in a query: bare where that is safe, else quoted."""
    return name if re.fullmatch(r"\w[\w.-]*", name) and name.casefold() not in KEYWORDS else quote(name)


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Label:
    """Equal to any other spelling of the same name."""

    name: str = field(compare=False)
    folded: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "folded", fold(self.name))

    def __str__(self) -> str:
        return spell(self.name)


@dataclass(frozen=True)
class Like:
    photo: str
    by: str | None = None

    def __str__(self) -> str:
        return f"like({quote(self.photo)}{f', by={spell(self.by)}' if self.by else ''})"


@dataclass(frozen=True)
class Place:
    """`near(...)`, which holds within `km`, or the graded `gps(...)`, which is 0.5 at `km`."""

    centre: str | tuple[float, float]
    """A photo, or a latitude and longitude."""
    km: float
    graded: bool

    def __str__(self) -> str:
        centre = quote(self.centre) if isinstance(self.centre, str) else ", ".join(map(_number, self.centre))
        return f"{'gps' if self.graded else 'near'}({centre}, km={_number(self.km)})"


@dataclass(frozen=True)
class Text:
    words: str

    def __str__(self) -> str:
        return f"text({quote(self.words)})"


@dataclass(frozen=True)
class Comparison:
    fact: str
    operator: str
    """One of `= != < <= > >=`."""
    value: str
    """As typed: the fact decides whether it is a number, a date or a pattern."""

    def __str__(self) -> str:
        return f"{spell(self.fact)} {self.operator} {spell(self.value)}"


Atom = Label | Like | Place | Text | Comparison


@dataclass(frozen=True)
class Not:
    operand: "Node"

    def __str__(self) -> str:
        return f"not {_bracketed(self.operand)}"


@dataclass(frozen=True)
class Weighted:
    """An operand of a junction. Each weight is a variable of its own, whatever its value."""

    operand: "Node"
    weight: float | None
    """None for `^?`."""
    position: int = field(default=0, compare=False)
    """Of the `^` in the query's text."""

    def __str__(self) -> str:
        operand = f"({self.operand})" if isinstance(self.operand, Junction | Not | Comparison) else self.operand
        return f"{operand}^{'?' if self.weight is None else _number(self.weight)}"


@dataclass(frozen=True)
class Junction:
    word: str
    """`and` or `or`."""
    operands: tuple["Node", ...]

    def __str__(self) -> str:
        return f" {self.word} ".join(map(_bracketed, self.operands))


Node = Atom | Not | Weighted | Junction


def _bracketed(node: Node) -> str:
    return f"({node})" if isinstance(node, Junction) else str(node)


def walk(node: Node) -> Iterator[Node]:
    """All nodes in the order in which they end in the text."""
    if isinstance(node, Junction):
        for operand in node.operands:
            yield from walk(operand)
    elif isinstance(node, Not | Weighted):
        yield from walk(node.operand)
    yield node


def fill_weights(node: Node, weights: Iterator[float]) -> Node:
    """The same tree with each `^?`, from left to right, replaced by the next of `weights`."""
    match node:
        case Junction(word, operands):
            return Junction(word, tuple(fill_weights(operand, weights) for operand in operands))
        case Not(operand):
            return Not(fill_weights(operand, weights))
        case Weighted(operand, weight):
            return Weighted(fill_weights(operand, weights), next(weights) if weight is None else weight)
    return node


def open_weights(node: Node) -> Node:
    """The same tree with `^?` on the operands of its outermost junction, except on those that are exact filters."""
    if not isinstance(node, Junction):
        return node
    bare = (operand.operand if isinstance(operand, Weighted) else operand for operand in node.operands)
    return Junction(node.word, tuple(Weighted(operand, None) if _is_graded(operand) else operand for operand in bare))


def _is_graded(node: Node) -> bool:
    return any(isinstance(one, Label | Like | Text) or (isinstance(one, Place) and one.graded) for one in walk(node))
