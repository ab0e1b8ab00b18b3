"""Reduced ordered decision diagrams over variables with any number of values.

CQQL's rules for `and`, `or` and `not` hold only for operands that share no atom. Its normalisation amounts to Shannon
expansion, and a decision diagram is that expansion with equal parts shared. Equivalent formulas get the same node.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from pictaxa.errors import PictaxaError

FALSE, TRUE = 0, 1
MAX_BRANCHES = 300_000
"""The work that building one diagram may take, which also bounds its size."""

Chances = Sequence[Sequence[Any]]
"""For each variable, the probability of each of its values: numbers or arrays that broadcast."""


class Diagram:
    """A store of nodes, each named by a number above those of its children. Variables are tested in their order."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._nodes: list[tuple[int, tuple[int, ...]]] = [(MAX_BRANCHES, ()), (MAX_BRANCHES, ())]
        self._numbers: dict[tuple[int, tuple[int, ...]], int] = {}
        self._choices: dict[tuple[int, ...], int] = {}
        self._work = 0

    def variable(self, size: int = 2) -> int:
        """A new variable, after all the others, with the values 0 to `size - 1`."""
        self._sizes.append(size)
        return len(self._sizes) - 1

    def among(self, variable: int, values: Sequence[int] = (0,)) -> int:
        """The node that is true where the variable takes one of these values."""
        children = [FALSE] * self._sizes[variable]
        for value in values:
            children[value] = TRUE
        return self._node(variable, tuple(children))

    def negate(self, node: int) -> int:
        return self._choose(node, FALSE, TRUE)

    def all(self, nodes: Sequence[int]) -> int:
        result = TRUE
        for node in self._last_first(nodes):
            result = self._choose(node, result, FALSE)
        return result

    def any(self, nodes: Sequence[int]) -> int:
        result = FALSE
        for node in self._last_first(nodes):
            result = self._choose(node, TRUE, result)
        return result

    def circuit(self, root: int) -> "Circuit":
        """What `root` reaches, ready to be evaluated."""
        reached = {root}
        for node in range(root, TRUE, -1):
            if node in reached:
                reached.update(self._nodes[node][1])
        return Circuit(root, {node: self._nodes[node] for node in sorted(reached - {FALSE, TRUE})})

    def _last_first(self, nodes: Sequence[int]) -> list[int]:
        """In this order each operand goes on top of the result so far, which is not walked again."""
        return sorted(nodes, key=lambda node: self._nodes[node][0])[::-1]

    def _choose(self, *wanted: int) -> int:
        """If the first node then the second, else the third. It keeps its own stack, as a diagram can be deep."""
        pending = [wanted]
        while pending:
            triple = pending.pop()
            if self._known(triple) is not None:
                continue
            variable = min(self._nodes[node][0] for node in triple)
            branches = list(zip(*(self._branches(node, variable) for node in triple), strict=True))
            results = {branch: self._known(branch) for branch in dict.fromkeys(branches)}
            if missing := [branch for branch, result in results.items() if result is None]:
                pending += [triple, *missing]
            else:
                self._spend(len(results) + len(branches) // 64)
                self._choices[triple] = self._node(variable, tuple(map(results.__getitem__, branches)))  # type: ignore[arg-type]
        return self._known(wanted) or FALSE

    def _known(self, triple: tuple[int, ...]) -> int | None:
        test, then, otherwise = triple
        if test == TRUE or then == otherwise:
            return then
        if test == FALSE:
            return otherwise
        return test if (then, otherwise) == (TRUE, FALSE) else self._choices.get(triple)

    def _branches(self, node: int, variable: int) -> tuple[int, ...]:
        tested, children = self._nodes[node]
        return children if tested == variable else (node,) * self._sizes[variable]

    def _node(self, variable: int, children: tuple[int, ...]) -> int:
        if len(set(children)) == 1:
            return children[0]
        number = self._numbers.setdefault((variable, children), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((variable, children))
        return number

    def _spend(self, branches: int) -> None:
        self._work += branches
        if self._work > MAX_BRANCHES:
            raise PictaxaError(
                f"The query is too complex: its decision diagram passes the limit of {MAX_BRANCHES:,} branches. "
                "Repeat fewer conditions across its parts, or split it into several queries."
            )


class Circuit:
    """One formula as sums of products. Its value is the chance that it holds if the variables are independent."""

    def __init__(self, root: int, nodes: dict[int, tuple[int, tuple[int, ...]]]) -> None:
        self._root = root
        self._sums = [
            (node, variable, [(value, child) for value, child in enumerate(children) if child != FALSE])
            for node, (variable, children) in nodes.items()
        ]

    def __len__(self) -> int:
        return len(self._sums)

    def value(self, chances: Chances) -> Any:
        return self._upward(chances)[self._root]

    def bound(self, chances: Chances, pick: np.ufunc) -> Any:
        """The value if a variable whose chances are NaN always took the branch that `pick` prefers."""
        values: dict[int, Any] = {FALSE: 0.0, TRUE: 1.0}
        for node, variable, terms in self._sums:
            total = sum(chances[variable][value] * values[child] for value, child in terms)
            children = {child for _, child in terms} | ({FALSE} if len(terms) < len(chances[variable]) else set())
            values[node] = np.where(np.isnan(total), reduce(pick, (values[child] for child in children)), total)
        return values[self._root]

    def slopes(self, chances: Chances, variables: Sequence[int]) -> tuple[Any, list[Any]]:
        """The value, and its derivative by the chance of value 0 of each of these two-valued variables."""
        values = self._upward(chances)
        reach: dict[int, Any] = {self._root: 1.0}
        slopes: dict[int, Any] = dict.fromkeys(variables, 0.0)
        for node, variable, terms in reversed(self._sums):
            for value, child in terms:
                if child != TRUE:
                    reach[child] = reach.get(child, 0.0) + reach[node] * chances[variable][value]
                if variable in slopes:
                    change = reach[node] * values[child]
                    slopes[variable] = slopes[variable] - change if value else slopes[variable] + change
        return values[self._root], list(slopes.values())

    def _upward(self, chances: Chances) -> dict[int, Any]:
        values: dict[int, Any] = {FALSE: 0.0, TRUE: 1.0}
        for node, variable, terms in self._sums:
            chance = chances[variable]
            parts = (chance[value] if child == TRUE else chance[value] * values[child] for value, child in terms)
            values[node] = sum(parts, next(parts))
        return values
