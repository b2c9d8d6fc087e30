"""The recipe of an ATGC model. docs/training.md explains each setting."""

from typing import Literal, Self

from pydantic import Field, model_validator

from genomil.core.recipes import Section
from genomil.evaluation.card import OutsideSet
from genomil.mil.features.tumors import common_panel_genes
from genomil.mil.settings import Bag, Fit, Head, Share
from genomil.mil.targets import Target


class Sources(Section):
    """The patients, their labels and their mutations."""

    mutations: list[str] = []
    """Where a patient is in several files, each is a view to train on, and the first is reported."""
    events: list[str] = []
    """Files of copy number and fusions. They join every view of their patient."""
    tested: dict[Literal["copy_number", "fusions"], dict[str, list[str]]] = {}
    """The label table's rows that were tested for these. By default, only those with a finding."""
    counts: list[str] = []
    """Counts per COSMIC channel. They stand in for flanking bases in training."""
    labels: str | list[str] | None = None
    reference: str | None = None
    build: str | None = None
    coding_only: bool = True
    screen: bool = True
    """Set aside what is likely inherited, formalin damage, the blood's, or one of a cluster."""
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
        if not self.mutations and not self.events and not self.counts:
            raise ValueError("name some `mutations`, `events` or `counts`")
        return self

    @property
    def label_tables(self) -> list[str]:
        return [self.labels] if isinstance(self.labels, str) else self.labels or []


class Covariate(Section):
    """A sample-level input, such as age or sex."""

    column: str
    kind: Literal["number", "category"] = "number"
    values: list[str] = []
    """A category's values; by default, those in the label table."""
    optional: bool = False
    """Hide it from many training draws, and report the main figures without it."""
    usual: dict[str, str] = {}
    """By class of the first target, or `*`: a value that users give where the label table has none."""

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
    small_panel: Share = 0
    """Cut down to another known panel, or to a few of the most mutated genes."""
    typed: Share = 0
    """Cut down to a panel, with only the genes and protein changes; at times the likely drivers alone."""
    tumor_only: Share = 0
    """Cut down to a panel, with simulated inherited variants mixed in and screened."""
    no_mutations: Share = 0
    """Copy number or fusions alone."""
    no_fractions: Share = 0
    no_promoter: Share = 0
    """The TERT promoter is not read, as in an exome."""
    degraded_segments: Share = 0
    """With the lower purity, noise and coarse breaks of segments that come from sequencing."""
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
    other_types: Share = 1
    """And at most this share of the tumors of a target's `others` got a confident call."""
    coverage: Share = 0.905
    """How often the differential holds the true class: 90%, and a margin for chance."""
    min_mutations: int = Field(default=10, ge=1)
    min_panel_mutations: int = Field(default=3, ge=1)
    indels_expected_from: int | None = Field(default=None, ge=1)
    """With this many mutations and no indel, the pipeline probably called none: the call is not confident."""
    small_panels: bool = True
    """False where a panel that is known to be small has too little to go on."""
    panels: bool = False
    """Training had real gene panels. It sets this itself."""
    indel_flanks: bool = True
    """False reads a file's indels without their flanks: callers differ widely in their errors in repeats."""


class Card(Section):
    """Words for the model card."""

    about: str = ""
    data: str = ""
    limits: list[str] = []
    outside: list[OutsideSet] = []


def _bag(name: str, *features: list[str], instances: str = "mutations") -> Bag:
    listed = [{"columns": columns, "min_patients": 3, "l2": 1e-3} for columns in features]
    settings = {"width": 24, "dropout": 0.1, "instance_dropout": 0.1}
    return Bag.model_validate({"name": name, "instances": instances, "features": listed, **settings})


SMALL_DESIGN = [
    _bag("genes", ["gene"], ["gene", "impact"], ["gene", "site"], ["change"]),
    _bag("context", ["context"]),
    _bag("events", ["event"], ["gene", "event"], instances="events"),
    _bag("segments", ["chrom", "event"], ["region", "event"], instances="segments"),
]
"""Every kind of input, for cohorts of hundreds. Training drops the bags that a cohort leaves empty."""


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
    bags: list[Bag] = Field(default=SMALL_DESIGN, max_length=8)
    unread_genes: list[str] = []
    """The genes of which the network is told when a tumor's panel lacks them."""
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
        if not self.start_from and (
            unknown := set(self.head.expert_weights) - {it.expert for it in self.bags}
        ):
            raise ValueError(f"`expert_weights` names {min(unknown)!r}, which is no bag's expert")
        if self.card.outside and not self.keep_weights:
            raise ValueError("`card.outside` needs `keep_weights`")
        habits = self.habits
        of_panels = habits.small_panel or habits.typed or habits.tumor_only
        if not habits.panel and (of_panels or any(bag.instances == "exome" for bag in self.bags)):
            raise ValueError("an `exome` bag, `small_panel`, `typed` and `tumor_only` need the habit `panel`")
        return self

    @property
    def outputs(self) -> int:
        return sum(target.width for target in self.targets)

    @property
    def panel_genes(self) -> frozenset[str]:
        """The genes that are read of a panel."""
        named = [bag.genes for bag in self.bags if bag.genes and bag.of_mutations]
        return frozenset().union(*named) if named else common_panel_genes()

    @property
    def assay_inputs(self) -> dict[str, str]:
        """What the network is told of how a tumor was read, each with the name that its evidence goes by."""
        habits, panel, file = self.habits, "gene panel", "kind of file"
        inputs = [
            ("panel", panel, habits.panel),
            ("no_promoter", panel, any(bag.panel and bag.of_mutations for bag in self.bags)),
            *((name, panel, habits.small_panel) for name in ["missed", *self.unread_genes]),
            ("typed", file, habits.typed),
            ("tumor_only", file, habits.tumor_only),
            ("no_mutations", file, habits.no_mutations),
            ("has_segments", file, any(bag.instances == "segments" for bag in self.bags)),
        ]
        return {name: words for name, words, told in inputs if told}

    @property
    def readers(self) -> dict[int, str]:
        """As in `Design`. Whether a bag could be filled is told to its own expert, and to no other."""
        asking = {
            "panel": [bag.expert for bag in self.bags if bag.instances == "exome"],
            "has_segments": [bag.expert for bag in self.bags if bag.instances == "segments"],
        }
        inputs = enumerate(self.assay_inputs, sum(covariate.width for covariate in self.covariates))
        return {number: asking[name][0] for number, name in inputs if asking.get(name)}

    @property
    def covariate_names(self) -> list[str]:
        """What each sample-level input of the network comes from."""
        names = [covariate.column for covariate in self.covariates for _ in range(covariate.width)]
        return names + list(self.assay_inputs.values())
