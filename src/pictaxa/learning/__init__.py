"""Steps by name. To add one, write its class and give it a line here."""

from pictaxa.learning.step import Step
from pictaxa.registry import Registry

__all__ = ["STEPS", "Step"]

STEPS: Registry[Step] = Registry(
    "step",
    __name__,
    {
        "logistic": "logistic:Logistic",
    },
)
