"""From a recipe and examples to a model."""

from dataclasses import replace

from pictaxa.learning.calibration import calibrate, fit_calibration
from pictaxa.learning.consistency import Consistency
from pictaxa.learning.folds import Folds
from pictaxa.model.examples import Examples
from pictaxa.model.familiarity import fit_familiarity
from pictaxa.model.model import Model
from pictaxa.model.recipe import Recipe
from pictaxa.model.summary import Summary
from pictaxa.model.sureness import fit_sureness


def fit(recipe: Recipe, examples: Examples, seed: int = 0) -> Model:
    """One set of held-out scores serves for tuning, for calibration, for `sure` and for the summary."""
    kind = examples.kind
    step, batch, targets = recipe.step(kind), examples.batch, examples.targets
    folds = Folds.of(targets, seed=seed)
    state, scores, notes = step.learn(batch, targets, folds)
    calibration = fit_calibration(scores, targets, folds)
    probabilities = Consistency(targets.vocabulary, targets.labels)(calibrate(calibration, scores))

    facts = {name: examples.facts[name] for name in step.facts_used(state)}
    if "latitude" in facts:
        notes += ("The model holds the coordinates of its examples, since its recipe uses them. Share it with care.",)
    if targets.presumed:
        notes += (
            "A missing label was not taken to be absent: photos without it only served as background. Some of them "
            "will truly have it, so the held-out figures are too low.",
        )
    return Model(
        recipe,
        kind,
        targets.labels,
        state,
        calibration,
        fit_sureness(probabilities, targets, folds),
        fit_familiarity(step.first_descriptors(state)[0], batch, folds),
        {"probabilities": probabilities.astype("float16"), "strangeness": 0 * probabilities[:, 0]},
        replace(examples, facts=facts),
        Summary.of(targets, folds, probabilities, notes),
    )
