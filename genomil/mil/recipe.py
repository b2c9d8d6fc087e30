"""The recipe of an ATGC model. docs/training.md explains each setting."""

from typing import Literal, Self

from pydantic import Field, model_validator

from genomil.core.recipes import Section
from genomil.mil.settings import Bag, Feature, Fit, Head, Share
from genomil.mil.targets import Target


class Sources(Section):
    """The patients, their labels and their mutations."""

    mutations: list[str] = []
    """Where a patient is in several files, each is a view to train on, and the first is reported."""
    counts: list[str] = []
    """Counts per COSMIC channel. They stand in for flanking bases in training."""
    labels: str | None = None
    reference: str | None = None
    build: str | None = None
    coding_only: bool = True
    only: dict[str, list[str]] = {}
    """Use only the rows of the label table with these values."""
    report: dict[str, list[str]] = {}
    """Train on all, but report figures only on the rows with these values."""
    folds: int = Field(default=5, ge=2, le=20)
    """Used where the label table has no `fold` column."""
    min_class: int = Field(default=5, ge=2)
    groups: str | None = None
    """A column to break the results down by."""
    compare: list[str] = []
    """Columns with other tools' scores for a binary target."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.mutations and not self.counts:
            raise ValueError("name some `mutations` or `counts`")
        return self


class Covariate(Section):
    """A sample-level input, such as age or sex."""

    column: str
    kind: Literal["number", "category"] = "number"
    values: list[str] = []
    """A category's values; by default, those in the label table."""
    optional: bool = False
    """Hide it from most training draws, and report the main figures without it."""

    @property
    def width(self) -> int:
        return len(self.values) if self.kind == "category" else 2


class Habits(Section):
    """The share of training draws that look like another lab's file."""

    no_flanks: Share = 0
    no_silent: Share = 0
    no_indels: Share = 0
    no_annotation: Share = 0
    panel: Share = 0
    """Cut down to the genes that clinical panels commonly cover."""
    matched_counts: Share = 0
    """Channel counts rescaled to the file's own number of each kind of change, as its own flanks would be."""
    higher_burden: Share = 0
    """Up to 2.5 times the mutations, as from a metastasis or a more liberal pipeline."""
    hypermutation: Share = 0
    """Many times the substitutions, and the root of that for indels: for labels that this leaves alone."""


class Trust(Section):
    """How far a file is trusted, and when a call counts as confident."""

    precision: Share = 0.9
    """Confident calls were right at least this often on the patients of the other folds."""
    probability: Share = 0.5
    """And their probability is at least this."""
    min_mutations: int = Field(default=10, ge=1)
    min_panel_mutations: int = Field(default=3, ge=1)
    indels_expected_from: int | None = Field(default=None, ge=1)
    """With this many mutations and no indel, the pipeline probably called none: the call is not confident."""
    indel_flanks: bool = True
    """False reads a file's indels without their flanks: callers differ widely in their errors in repeats."""


class Card(Section):
    """Words for the model card."""

    about: str = ""
    data: str = ""
    limits: list[str] = []


class Recipe(Section):
    kind: Literal["mil"] = "mil"
    title: str = "Untitled model"
    seed: int = Field(default=0, ge=0, lt=2**31)
    start_from: str | None = None
    """A model to fine-tune. Its bags, vocabularies and head are taken over."""
    keep_weights: bool = True
    cohort: Sources
    targets: list[Target] = Field(min_length=1, max_length=32)
    covariates: list[Covariate] = []
    bags: list[Bag] = Field(default=[Bag(name="genes", features=[Feature(columns=["gene"])])], max_length=8)
    head: Head = Head()
    fit: Fit = Fit()
    habits: Habits = Habits()
    trust: Trust = Trust()
    card: Card = Card()

    @model_validator(mode="after")
    def _check(self) -> Self:
        for what, names in {
            "bag": [bag.name for bag in self.bags],
            "target": [target.column for target in self.targets],
            "covariate": [covariate.column for covariate in self.covariates],
        }.items():
            if len(set(names)) < len(names):
                raise ValueError(f"a {what} is listed twice")
        if not self.bags:
            raise ValueError("there must be a bag")
        return self

    @property
    def outputs(self) -> int:
        return sum(target.width for target in self.targets)

    @property
    def covariate_names(self) -> list[str]:
        """What each sample-level input of the network comes from."""
        names = [covariate.column for covariate in self.covariates for _ in range(covariate.width)]
        return names + ["gene panel"] * bool(self.habits.panel)
