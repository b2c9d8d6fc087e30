"""A caller's recipe: which sites are candidates, the network, and what it learns from."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from genomil.caller.reads.observations import MAX_DEPTH
from genomil.core.recipes import Section

Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Flank = Annotated[int, Field(ge=0, le=100)]
Width = Annotated[int, Field(ge=1, le=4096)]


class Rules(Section):
    """Which alleles the network sees at all. The defaults are more sensitive than the paper's."""

    min_depth: Count = 5
    min_reads: Count = 2
    min_fraction: Fraction = 0.02
    min_evidence: float = Field(default=3.0, ge=0)
    """log10 of how much likelier the tumor's reads are with the variant than from errors alone."""
    min_strand_fraction: float = Field(default=0.0, ge=0, le=0.5)
    max_indel: int = Field(default=50, ge=0, le=1000)
    max_normal_share: Fraction = 0.5
    """The variant's fraction in the normal, as a share of its fraction in the tumor."""
    max_normal_reads: int = Field(default=MAX_DEPTH, ge=0)
    """This and the next count the normal's reads with any allele but the reference."""
    max_normal_fraction: Fraction = 1.0
    max_reads: Count = MAX_DEPTH
    """Only the first so many reads of a sample count at each position."""


RULES = {
    "default": Rules(),
    "paper": Rules(
        min_depth=11,
        min_fraction=0.05,
        min_evidence=0,
        min_strand_fraction=0.1,
        max_normal_share=1,
        max_normal_reads=1,
        max_normal_fraction=0.0299,
        max_reads=100,
    ),
}


class Architecture(Section):
    """The Transformer. The last width in `preparation` is the encoder's."""

    flank: Flank = 7
    features: Literal["extended", "paper"] = "extended"
    preparation: tuple[Width, ...] = Field(default=(32,), min_length=1, max_length=8)
    layers: int = Field(default=2, ge=1, le=12)
    heads: int = Field(default=4, ge=1, le=64)
    feed_forward: Width = 32
    dropout: float = Field(default=0.0, ge=0, lt=1)
    head: tuple[Width, ...] = Field(default=(64, 32), max_length=8)

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.preparation[-1] % self.heads:
            raise ValueError(f"{self.heads} heads do not divide the width of {self.preparation[-1]}")
        return self


class Training(Section):
    folds: int = Field(default=5, ge=2, le=20)
    region: Count = 5000
    """Bases in each of the stretches that are dealt out to the folds."""
    epochs: Count = 30
    patience: Count = 5
    batch: int = Field(default=256, ge=8, le=65536)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    decay: bool = True
    """Lower the learning rate along a cosine, to nothing at the last epoch."""
    weight_decay: float = Field(default=0.0, ge=0, le=10)
    flank_dropout: float = Field(default=0.0, ge=0, lt=1)
    """The share of flanking positions hidden in each batch, so that places are not learned by heart."""
    focal_alpha: float = Field(default=0.25, gt=0, lt=1)
    focal_gamma: float = Field(default=2.0, ge=0, le=10)
    max_negatives: Count = 400_000
    """False candidates beyond this many are left out by lot, which bounds memory on whole genomes."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    start_from: str | None = None
    """A caller to fine-tune. Its network and, unless others are given, its rules are kept."""


class Pair(Section):
    """A real tumor and normal, and the tumor's true mutations within `regions`."""

    tumor: str
    normal: str
    reference: str
    truth: str
    regions: str | None = None


class Simulation(Section):
    """Pairs made from one person's reads, parted by read name, with mutations added to the tumor."""

    reads: str
    reference: str
    regions: str | None = None
    skip: tuple[str, ...] = ()
    """Contigs to leave out."""
    depth: float = Field(gt=0)
    """The depth of `reads`, and of each donor."""
    depths: tuple[tuple[Count, Count], ...] = Field(min_length=1)
    """Tumor and normal depth of each pair to make."""
    donors: tuple[str, ...] = ()
    """Other people's reads, mixed into the tumor. Their own variants count as mutations."""
    germline: str | None = None
    """A VCF of inherited variants to keep clear of. With donors, its samples are named as the files are."""
    spacing: int = Field(default=300, ge=100)
    """Bases between added mutations."""
    errors: float = Field(default=0.0, ge=0, le=0.1)
    """Up to this share of each pair's bases is misread, whatever its quality."""
    damage: float = Field(default=0.0, ge=0, le=0.2)
    """Half the tumors have formalin or oxidation damage, at up to this share of the bases that it strikes."""

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        if self.donors and not self.germline:
            raise ValueError("donors need a germline VCF")
        for tumor, normal in self.depths:
            if normal > self.depth or tumor + normal > self.depth * (1 + len(self.donors)):
                raise ValueError(
                    f"reads of depth {self.depth:g} are too few for a pair of {tumor} and {normal}"
                )
        return self


class Sweep(Section):
    """Other flank widths and head counts, each tried on the first fold."""

    flanks: tuple[Flank, ...] = ()
    heads: tuple[Count, ...] = ()
    epochs: Count = 10


class CallerRecipe(Section):
    kind: Literal["caller"] = "caller"
    title: str = "Somatic caller"
    notes: str = ""
    """Paragraphs for the model card."""
    keep_weights: bool = True
    """False stores the results alone."""
    rules: Rules = Rules()
    network: Architecture = Architecture()
    training: Training = Training()
    sweep: Sweep = Sweep()
    pairs: tuple[Pair, ...] = ()
    simulations: tuple[Simulation, ...] = ()

    @model_validator(mode="after")
    def _has_reads(self) -> Self:
        if not self.pairs and not self.simulations:
            raise ValueError("give at least one [[pairs]] or [[simulations]]")
        return self
