"""The settings of a network and of its training, as a recipe spells them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from genomil.core.recipes import Section
from genomil.genome.panels import panels

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Penalty = Annotated[float, Field(ge=0)]
Width = Annotated[int, Field(ge=1, le=2048)]


class Feature(Section):
    """One thing that the model knows about each instance."""

    kind: Literal["category", "number", "sequence"] = "category"
    columns: list[str] = Field(default=[], max_length=8)
    """Several columns make one category of each combination."""
    min_patients: int = Field(default=1, ge=1)
    keep: int | None = Field(default=None, ge=1)
    """At most this many categories: those that go most with the first target."""
    linear: bool = False
    """Add straight to the logits, with no attention. Cheap, and safe for rare categories."""
    l2: Penalty = 0
    window: int = Field(default=6, ge=1, le=20)
    flank: int = Field(default=20, ge=1, le=20)
    """Flanking bases to trust. Set it to what the training files had, so that longer ones read the same."""
    kernels: Width = 16
    frame: bool = False
    gaps: bool = False
    """Read a missing base as a fifth letter. As mere zeros, an indel looks like an average substitution."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "category" and not self.columns:
            raise ValueError("a category needs `columns`")
        if self.kind == "number" and len(self.columns) != 1:
            raise ValueError("a number needs one entry in `columns`")
        if self.linear and self.kind != "category":
            raise ValueError("only a category can be linear")
        return self

    @property
    def name(self) -> str:
        return ("+".join(self.columns) or self.kind) + " (linear)" * self.linear


class Bag(Section):
    """One view of a tumor's alterations, with its own attention."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,30}$")
    features: list[Feature] = Field(min_length=1, max_length=32)
    instances: Literal["mutations", "exome", "events", "segments"] = "mutations"
    """`exome` is the mutations of a tumor that is no panel; `events` are copy number by gene, and fusions."""
    panel: str | None = None
    """Only what this known panel would report: its genes and the TERT promoter, and no silent changes."""
    optional: bool = False
    """For events and segments: hide them from many training draws, and report the main figures without."""
    expert: str = Field(default="", pattern=r"^([a-z][a-z0-9_]{0,30})?$")
    """An expert's bags share hidden layers. Each expert learns to answer alone, and their logits add."""
    width: Width = 128
    pooling: Literal["sum", "mean", "dynamic"] = "sum"
    attention_l1: Penalty = 0
    attention_focus: Penalty = 0
    """The weight of a second loss: it draws each head toward its class's probability for an instance."""
    dropout: Rate = 0.2
    instance_dropout: Rate = 0.4
    """The rest weigh more, so that the pooled sum keeps its size."""
    thinning: Rate = 0
    """Each training bag loses up to this share for good, as with a less sensitive pipeline."""
    bag_dropout: Rate = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if all(feature.linear for feature in self.features):
            raise ValueError("a bag needs a feature that is not linear")
        if len({feature.name for feature in self.features}) < len(self.features):
            raise ValueError("a feature is listed twice")
        if self.panel is not None and self.panel not in panels():
            raise ValueError(f"`panel` must be one of {', '.join(panels())}")
        if self.optional and self.of_mutations:
            raise ValueError("`optional` is for bags of events or segments")
        return self

    @property
    def of_mutations(self) -> bool:
        return self.instances in ("mutations", "exome")

    @property
    def genes(self) -> frozenset[str] | None:
        return panels()[self.panel].genes if self.panel else None


class Head(Section):
    """From pooled bags to outputs."""

    attention_heads: int | None = Field(default=None, ge=1, le=256)
    """Heads shared by all outputs. By default each class has its own head and its own hidden layers."""
    shared_hidden: bool = False
    """The classes' heads go through the same hidden layers, so that rare classes learn from common ones."""
    hidden: list[Width] = Field(default=[256], max_length=8)
    dropout: Rate = 0.2
    expert_weights: dict[str, Annotated[float, Field(gt=0)]] = {}
    """What an expert's logits count in the sum, where not 1. Experts that overlap should count less."""
    branch_dropout: Rate = 0
    """How often a draw loses the hidden layers' output, or the linear terms, so that each can do without."""
    centering: Rate = 0
    """The share of their mean that pooled features lose. All rise with the burden, which drowns the rest."""


class Fit(Section):
    """How the weights are found."""

    steps: int = Field(default=1000, ge=1)
    batch: int = Field(default=128, ge=1, le=8192)
    learning_rate: float = Field(default=0.003, gt=0)
    weight_decay: Penalty = 0
    balance: Share = 1
    """1 gives every class the same total weight; 0 gives every patient the same."""
    even_prior: Share | None = None
    """Answers assume the patients' classes, mixed with this share of even ones. By default, as they weigh."""
    exome_draws: int = Field(default=1, ge=1, le=20)
    """How often a pass shows a patient who has an exome, where one with a panel is shown once."""
    max_instances: int = Field(default=512, ge=1)
    """A larger bag is sampled down to about this many at each step, with weights to match."""
    validation: float = Field(default=0.15, ge=0, le=0.5)
    """Share of the training patients set aside to choose the best step. With 0 the last is kept."""
    patience: int = Field(default=6, ge=1)
    """Stop after this many checks, of 20 in all, without a better validation loss."""
