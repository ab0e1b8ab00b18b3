"""From a query's text to its tree, or to an error that points at the place."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args
from lark.lark import PostLex

from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.labels.vocabulary import fold
from pictaxa.query.syntax import Atom, Comparison, Junction, Label, Like, Node, Not, Place, Text, Weighted

MAX_LENGTH = 100_000
MAX_DEPTH = 64
NEAR_KM = 1.0
GPS_KM = 10.0

_GRAMMAR = r"""
?start: either
?either: both (_OR both)*
?both: operand (_AND operand)*
?operand: negation | negation CARET WORD -> weighted
?negation: primary | _NOT negation -> negated
?primary: _OPEN either _CLOSE
    | name -> label
    | name OPERATOR name -> comparison
    | WORD _OPEN (argument (_COMMA argument)*)? _CLOSE -> call
argument: name | WORD OPERATOR name
?name: WORD | STRING

_OR: "or"i
_AND: "and"i
_NOT: "not"i
_OPEN: "("
_CLOSE: ")"
_COMMA: ","
CARET: "^"
OPERATOR: /[<>!=]=|<>|[<>=]/
STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|[\u201c\u201e][^\u201c\u201d]*[\u201c\u201d]/s
WORD: /(?!')([^\s()",^<>=!\u201c\u201d\u201e]|!(?!=))+/i
%ignore /\s+/
"""

USAGE = {
    "like": 'like("photo.jpg") or like("photo.jpg", by=color_structure)',
    "near": 'near(43.61, 3.88, km=30) or near("photo.jpg", km=30)',
    "gps": 'gps("photo.jpg") or gps(43.61, 3.88, km=10)',
    "text": 'text("dog on a beach")',
}
_OPTION = {"like": "by", "near": "km", "gps": "km", "text": None}


class QuerySyntaxError(PictaxaError):
    """The message shows the query with a mark under the place; `position` counts characters from 0."""

    def __init__(self, cause: str, position: int, text: str = "") -> None:
        super().__init__(cause, position, text)
        self.cause, self.position, self.text = cause, position, text

    def __str__(self) -> str:
        line = re.sub(r"\s", " ", self.text)
        before, after = line[: self.position], line[self.position :]
        before = before if len(before) <= 45 else f"...{before[-42:]}"
        after = after if len(after) <= 30 else f"{after[:27]}..."
        indent = sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in before)
        heading = f"The query has an error at character {self.position + 1}. {self.cause}"
        return f"{heading}\n  {before}{after}\n  {' ' * indent}^"


def parse(text: str) -> Node:
    if not text.strip():
        raise PictaxaError('The query is empty. Give a label or a condition, such as: dog and not text("indoors")')
    if len(text) > MAX_LENGTH:
        raise PictaxaError(f"The query has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Split it up.")
    try:
        return _unweighted(_parser().parse(text))  # type: ignore[arg-type]
    except UnexpectedCharacters as error:
        cause, position = "This quotation mark has no partner. Add one.", error.pos_in_stream
    except UnexpectedToken as error:
        at_end = error.token.type == "$END"
        cause, position = _expectation(error), len(text.rstrip()) if at_end else error.token.start_pos
    except QuerySyntaxError as error:
        cause, position = error.cause, error.position
    raise QuerySyntaxError(cause, position or 0, text)


def _expectation(error: UnexpectedToken) -> str:
    accepted, found = error.accepts, error.token.type
    if accepted == {"WORD"}:
        return "A weight from 0 to 1, or ?, must follow the ^."
    if "_NOT" in accepted:
        return "A label or a condition is missing here."
    if "WORD" in accepted:
        return "A value is missing here. Put it in quotes if it is not a plain word."
    if found == "$END":
        return "A closing bracket is missing."
    if found == "_CLOSE":
        return "This bracket closes nothing. Remove it."
    if "_COMMA" in accepted:
        return "Expected a comma or a closing bracket. Put quotes around text with spaces."
    return "Expected `and` or `or` here. Put quotes around a name with spaces or signs."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder(), postlex=_DepthLimit())


class _DepthLimit(PostLex):
    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        outer, depth = [0], 0
        for token in stream:
            depth = depth + 1 if token.type in ("_NOT", "_OPEN") else outer[-1]
            if token.type == "_OPEN":
                outer.append(depth)
            elif token.type == "_CLOSE" and len(outer) > 1:
                outer.pop()
            if depth > MAX_DEPTH:
                raise _error(f"Brackets and `not` are nested too deeply: the limit is {MAX_DEPTH}. Flatten it.", token)
            yield token


@v_args(inline=True)
class _Builder(Transformer):
    def either(self, *operands: Node) -> Node:
        return Junction("or", operands)

    def both(self, *operands: Node) -> Node:
        return Junction("and", operands)

    def negated(self, operand: Node) -> Node:
        return Not(_unweighted(operand))

    def weighted(self, operand: Node, caret: Token, weight: Token) -> Node:
        value = None if weight == "?" else _number(weight, 0, 1, "A weight is a number from 0 to 1, or ? to learn it.")
        return Weighted(_unweighted(operand), value, caret.start_pos or 0)

    def label(self, name: Token) -> Node:
        return Label(_filled(name))

    def comparison(self, fact: Token, operator: Token, value: Token) -> Node:
        return Comparison(fold(_filled(fact)), {"==": "=", "<>": "!="}.get(operator, str(operator)), _plain(value))

    def argument(self, *tokens: Token) -> tuple[Token, ...]:
        return tokens

    def call(self, name: Token, *arguments: tuple[Token, ...]) -> Atom:
        function = name.casefold()
        if function not in USAGE:
            hint = did_you_mean(function, USAGE) or f" There are {', '.join(USAGE)}; quote a label with brackets."
            raise _error(f"There is no function named {str(name)!r}.{hint}", name)
        usage = f"Write it as {USAGE[function]}."
        values, option = [tokens[0] for tokens in arguments if len(tokens) == 1], None
        for key, operator, value in (tokens for tokens in arguments if len(tokens) == 3):
            if key.casefold() != _OPTION[function] or operator != "=" or option is not None:
                raise _error(f"{function} does not take this. {usage}", key)
            option = value
        if len(values) != 1 and not (len(values) == 2 and _OPTION[function] == "km"):
            raise _error(usage, name)
        if function == "like":
            return Like(_filled(values[0]), None if option is None else _filled(option).casefold())
        if function == "text":
            return Text(" ".join(_filled(values[0]).lower().split()))
        return _place(values, option, graded=function == "gps")


def _place(values: list[Token], km: Token | None, graded: bool) -> Place:
    radius = GPS_KM if graded else NEAR_KM
    if km is not None:
        radius = _number(km, 1e-9 if graded else 0, 1e9, "km takes a positive number of kilometres.")
    if len(values) == 1:
        return Place(_filled(values[0]), radius, graded)
    latitude = _number(values[0], -90, 90, "A latitude is a number of degrees from -90 to 90.")
    longitude = _number(values[1], -180, 180, "A longitude is a number of degrees from -180 to 180.")
    return Place((latitude, longitude), radius, graded)


def _unweighted(node: Node) -> Node:
    if isinstance(node, Weighted):
        raise QuerySyntaxError("A weight belongs on an operand of `and` or `or`. Move or remove it.", node.position)
    return node


def _plain(token: Token) -> str:
    """Only a quotation mark or a backslash is escaped, so a Windows path can be typed as it is."""
    return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1]) if token.type == "STRING" else str(token)


def _filled(token: Token) -> str:
    if not (text := _plain(token)).strip():
        raise _error("These quotes are empty. Put a name between them.", token)
    return text


def _number(token: Token, low: float, high: float, advice: str) -> float:
    try:
        value = float(_plain(token))
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise _error(advice, token)
    return value


def _error(cause: str, token: Token) -> QuerySyntaxError:
    return QuerySyntaxError(cause, token.start_pos or 0)
