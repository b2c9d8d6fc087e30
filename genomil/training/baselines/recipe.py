"""The recipe of a baseline. docs/paper.md explains each setting."""

from typing import Literal, Self

from pydantic import Field, model_validator

from genomil.core.recipes import Section
from genomil.mil.recipe import Card, Recipe, Sources
from genomil.mil.settings import Bag, Feature, Share, Width
from genomil.mil.targets import Target


class Counted(Section):
    """A tumor's number of alterations in each category."""

    columns: list[str] = Field(min_length=1, max_length=8)
    min_patients: int = Field(default=1, ge=1)
    keep: int | None = Field(default=None, ge=1)
    instances: Literal["mutations", "exome", "events", "segments"] = "mutations"
    panel: str | None = None
    scale: Literal["log", "damped", "standard", "share"] = "log"
    """The logarithm; the same, shrunk in tumors with many mutations; the same, standardized; or the
    standardized root of its share, with the burden. The last two suit up to a few hundred categories."""
    weight: float = Field(default=1, gt=0)
    """A larger weight is a weaker penalty."""

    @property
    def bag(self) -> Bag:
        feature = Feature(columns=self.columns, min_patients=self.min_patients, keep=self.keep)
        return Bag(name="counted", features=[feature], instances=self.instances, panel=self.panel)


class Logistic(Section):
    c: float = Field(default=1, gt=0)
    iterations: int = Field(default=100, ge=1)


class Forest(Section):
    trees: int = Field(default=900, ge=1)
    min_split: int = Field(default=10, ge=2)


class Net(Section):
    hidden: list[Width] = Field(default=[128], min_length=1, max_length=8)
    l2: float = Field(default=0.01, ge=0)
    epochs: int = Field(default=20, ge=1)
    learning_rate: float = Field(default=0.003, gt=0)


Candidate = Logistic | Forest | Net


class Baseline(Section):
    kind: Literal["baseline"] = "baseline"
    title: str = "Untitled baseline"
    seed: int = Field(default=0, ge=0, lt=2**31)
    balance: Share = 1
    cohort: Sources
    targets: list[Target] = Field(min_length=1, max_length=1)
    features: list[Counted] = Field(min_length=1, max_length=32)
    logistic: list[Logistic] = []
    forest: list[Forest] = []
    net: list[Net] = []
    card: Card = Card()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.candidates:
            raise ValueError("add a [[logistic]], [[forest]] or [[net]] section")
        if self.targets[0].kind == "number":
            raise ValueError("a baseline predicts classes, not a number")
        return self

    @property
    def candidates(self) -> list[Candidate]:
        """Of several, each fold takes the one that does best on a part of its training patients."""
        return [*self.logistic, *self.forest, *self.net]

    @property
    def study(self) -> Recipe:
        """The same patients and target, as an ATGC recipe names them."""
        recipe = Recipe(cohort=self.cohort, targets=self.targets, seed=self.seed)
        return recipe.model_copy(update={"bags": [feature.bag for feature in self.features]})
