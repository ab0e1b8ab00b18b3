"""Random formulas, with their value by the truth table: an oracle that shares no code with the package."""

from itertools import product

import numpy as np


def random_formula(rng, names, depth, weights=None):
    """Text, and a function from a dict of truths to the formula's truth. Weights are added to `weights` as w0, w1..."""
    if depth == 0 or rng.random() < 0.15:
        name = str(rng.choice(names))
        return f'"{name}"', lambda world: world[name]
    if rng.random() < 0.2:
        text, holds = random_formula(rng, names, depth - 1, weights)
        return f"not ({text})", lambda world: ~holds(world)
    word = str(rng.choice(["and", "or"]))
    operands = [_operand(rng, names, depth - 1, weights, word) for _ in range(rng.integers(2, 4))]
    join = np.logical_and if word == "and" else np.logical_or
    text = f" {word} ".join(text for text, _ in operands)
    return text, lambda world: join.reduce([holds(world) for _, holds in operands])


def _operand(rng, names, depth, weights, word):
    text, holds = random_formula(rng, names, depth, weights)
    if weights is None or len(weights) >= 6 or rng.random() < 0.6:
        return f"({text})", holds
    coin = f"w{len(weights)}"
    weights[coin] = float(rng.choice([0, 0.25, 0.5, 0.5, 0.83, 1]))
    if word == "and":
        return f"({text})^{weights[coin]}", lambda world: holds(world) | ~world[coin]
    return f"({text})^{weights[coin]}", lambda world: holds(world) & world[coin]


def all_worlds(names):
    """Each name's column of the truth table."""
    return dict(zip(names, np.array(list(product([False, True], repeat=len(names)))).T, strict=True))


def by_truth_table(holds, chances):
    worlds = all_worlds(list(chances))
    mass = 1.0
    for name, chance in chances.items():
        mass = mass * np.where(worlds[name][:, None], chance, 1 - chance)
    return holds(worlds) @ mass
