"""A query's tree and a vocabulary, compiled to one decision diagram and evaluated over arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.query.choices import Choice, Choices, conditional
from pictaxa.query.diagram import TRUE, Diagram
from pictaxa.query.syntax import Atom, Junction, Label, Node, Not, Weighted, walk

Values = Mapping[Atom, np.ndarray]
"""Each atom's values in [0, 1], as arrays that broadcast."""

_BLOCK = 1 << 14
"""Photos evaluated at a time, so that the nodes' values stay in the processor's cache."""
_MOST_CELLS = 1 << 24


class Formula:
    """`atoms` are the values that it needs: the query's own, and those of labels that the vocabulary ties to them."""

    def __init__(self, tree: Node, vocabulary: Vocabulary) -> None:
        own = dict.fromkeys(node for node in walk(tree) if isinstance(node, Atom))
        self._names = {atom: vocabulary.find(atom.name) or atom.name for atom in own if isinstance(atom, Label)}
        self._choices = Choices(vocabulary, self._names.values())
        self._labels = {name: Label(name) for name in self._choices.labels}
        self.atoms: tuple[Atom, ...] = tuple(dict.fromkeys([*map(self.resolve, own), *self._labels.values()]))
        self._diagram = Diagram()
        self._variables: dict[Atom | Choice, int] = {}
        self._fixed: dict[int, float] = {}
        self._open: list[int] = []
        self._events: dict[str, int] = {}
        self._circuit = self._diagram.circuit(self._compile(tree))
        self._implied = {
            label: self._diagram.circuit(self._implying(label))
            for label in self._choices.labels
            if label in self._choices.implied_by and label in self._events
        }

    @property
    def open_weights(self) -> int:
        return len(self._open)

    def resolve(self, atom: Atom) -> Atom:
        """An atom of the query as it stands in `atoms`: a synonym becomes its label."""
        return self._labels[self._names[atom]] if isinstance(atom, Label) else atom

    def score(self, values: Values, weights: Sequence[Any] | np.ndarray | None = None) -> np.ndarray:
        """The score, in the shape to which values and weights broadcast. `weights` fill the `^?`, and start at 1."""
        filled = [1.0] * len(self._open) if weights is None else list(weights)
        count = len(self.atoms)

        def block(arrays: list[Any]) -> Any:
            return self._circuit.value(self._chances(dict(zip(self.atoms, arrays, strict=False)), arrays[count:]))

        arrays = [values[atom] for atom in self.atoms]
        kind = np.float32 if np.result_type(*arrays) == np.float32 else np.float64
        scores = self._by_blocks(block, [*arrays, *filled], kind)
        return np.clip(scores, 0, 1, out=scores)

    def slopes(self, values: Values, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a few photos: their scores [n], and the derivatives of these by each open weight [weights, n]."""
        score, slopes = self._circuit.slopes(self._chances(values, weights), self._open)
        table = np.empty((1 + len(slopes), len(values[self.atoms[0]])))
        for row, entry in enumerate([score, *slopes]):
            table[row] = entry
        return table[0], table[1:]

    def bound(self, known: Values, pick: np.ufunc = np.maximum) -> np.ndarray:
        """A score that cannot be passed, whatever the values that are missing or NaN; with `np.minimum`, from below."""

        def block(arrays: list[Any]) -> Any:
            chances = self._chances(dict(zip(self.atoms, arrays, strict=True)), [np.nan] * len(self._open))
            return self._circuit.bound(chances, pick)

        return self._by_blocks(block, [known.get(atom, np.nan) for atom in self.atoms], np.float64)

    def effect(self, atom: Atom, values: Values) -> np.ndarray:
        """The score if the atom were true, less the score if it were false. A true label makes its ancestors true."""

        def block(arrays: list[Any]) -> Any:
            true = self._chances(dict(zip(self.atoms, arrays, strict=True)), [1.0] * len(self._open))
            false = list(true)
            if isinstance(atom, Label):
                self._suppose(self._names[atom], true, false)
            else:
                true[self._variables[atom]], false[self._variables[atom]] = [1.0, 0.0], [0.0, 1.0]
            return np.subtract(self._circuit.value(true), self._circuit.value(false), dtype=np.float64)

        return self._by_blocks(block, [values[atom] for atom in self.atoms], np.float64)

    def _suppose(self, label: str, true: list[list[Any]], false: list[list[Any]]) -> None:
        for denied in (label, *self._choices.implied_by.get(label, ())):
            choice = self._choices.of[denied]
            chances, value = list(false[self._variables[choice]]), choice.labels.index(denied)
            chances[value], chances[-1] = 0.0, chances[-1] + chances[value]
            false[self._variables[choice]] = chances
        granted: str | None = label
        while granted is not None:
            choice = self._choices.of[granted]
            true[self._variables[choice]] = [float(other == granted) for other in (*choice.labels, None)]
            granted = choice.given

    def _compile(self, node: Node, word: str = "and") -> int:
        """A weight t turns an operand x of `and` into `x or not t`, and one of `or` into `x and t`."""
        diagram = self._diagram
        match node:
            case Junction():
                operands = [self._compile(operand, node.word) for operand in node.operands]
                return diagram.all(operands) if node.word == "and" else diagram.any(operands)
            case Not():
                return diagram.negate(self._compile(node.operand))
            case Weighted():
                operand, variable = self._compile(node.operand), diagram.variable()
                if node.weight is None:
                    self._open.append(variable)
                else:
                    self._fixed[variable] = node.weight
                if word == "and":
                    return diagram.any([operand, diagram.among(variable, [1])])
                return diagram.all([operand, diagram.among(variable)])
            case Label():
                return self._event(self._names[node])
        return diagram.among(self._variable(node, 2))

    def _variable(self, key: Atom | Choice, size: int) -> int:
        if key not in self._variables:
            self._variables[key] = self._diagram.variable(size)
        return self._variables[key]

    def _event(self, label: str) -> int:
        if label not in self._events:
            choice = self._choices.of[label]
            given = TRUE if choice.given is None else self._event(choice.given)
            chosen = self._diagram.among(self._variable(choice, len(choice.labels) + 1), [choice.labels.index(label)])
            self._events[label] = self._diagram.any([self._diagram.all([given, chosen]), self._implying(label)])
        return self._events[label]

    def _implying(self, label: str) -> int:
        return self._diagram.any([self._event(member) for member in self._choices.implied_by.get(label, ())])

    def _chances(self, values: Values, weights: Sequence[Any] | np.ndarray) -> list[list[Any]]:
        chances: list[list[Any]] = [[]] * (len(self._variables) + len(self._fixed) + len(self._open))
        for variable, weight in (*self._fixed.items(), *zip(self._open, weights, strict=True)):
            chances[variable] = [weight, 1 - weight]
        held = self._choices.consistent({name: values[atom] for name, atom in self._labels.items()})
        for key, variable in self._variables.items():
            if isinstance(key, Choice) and (key.given is not None or len(key.labels) > 1):
                given = 1.0 if key.given is None else held[key.given]
                chances[variable] = conditional([held[label] for label in key.labels], given)
            else:
                value = held[key.labels[0]] if isinstance(key, Choice) else values[key]
                chances[variable] = [value, 1 - value]
        for label, members in self._implied.items():
            choice, implied = self._choices.of[label], members.value(chances)
            rest = [np.maximum(held[other] - implied * (other == label), 0) for other in choice.labels]
            given = 1.0 if choice.given is None else held[choice.given]
            chances[self._variables[choice]] = conditional(rest, given - implied)
        return chances

    def _by_blocks(self, block: Callable[[list[Any]], Any], arrays: list[Any], kind: type) -> np.ndarray:
        """Apply `block` to slices along the first axis. An array that is broadcast along it is passed whole."""
        arrays = [np.asarray(array) for array in arrays]
        result: np.ndarray = np.empty(np.broadcast_shapes(*{array.shape for array in arrays}), kind)
        rows = np.atleast_1d(result)
        cells = min(_BLOCK, _MOST_CELLS // (len(self._circuit) + 2 * len(arrays)))
        step = max(1, cells * len(rows) // max(1, rows.size))
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            sliced = (array[part] if array.ndim == rows.ndim and len(array) > 1 else array for array in arrays)
            rows[part] = block([array.astype(kind, copy=False) for array in sliced])
        return result
