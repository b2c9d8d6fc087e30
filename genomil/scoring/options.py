"""What the user knows, or wants to try, beyond the files."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from genomil.core.errors import InputError
from genomil.genome.panels import Panel
from genomil.io.sources import Source

Result = TypeVar("Result")

DEFAULT_MODEL, MSI_MODEL = "tumor-type", "msi"


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    """The options of `score`, `predict`, `report` and `evaluate`:

    model: a model folder, or a shipped model's name.
    reference, build, columns, join, tumor: as for `read`.
    skip_unreadable: go on without the files that cannot be read, with a note for each.
    sex, age, biopsy_site, histology: of all samples. The sex and the histology rule out types.
    samples: a table of each sample's own, and of a model's other sample-level inputs.
    rule_out: types, by code or name, or whole families or histologies, that it cannot be.
    panel: whether the files are gene panels; None tells from the mutations.
    genes: the panel, as a known one's name, a list of genes or a file of them.
    min_vaf: leave out mutations with a known allele fraction below this.
    leave_out: alterations to leave out, by name ("BRAF V600E"), gene, or index in `cohort.alterations`.
    keep: alterations to score although they look inherited or like artifacts, given likewise.
    device: "cpu", "gpu", or "auto" for whichever is done sooner.
    """

    model: str | Path | None = None
    reference: str | Path | None = None
    build: str | None = None
    columns: Mapping[str, str] | None = None
    join: bool = False
    tumor: str | Iterable[str] | None = None
    skip_unreadable: bool = False
    sex: str | None = None
    age: float | None = None
    biopsy_site: str | None = None
    histology: str | None = None
    samples: Source | None = field(default=None, repr=False)
    rule_out: Sequence[str] = ()
    panel: bool | None = None
    genes: str | Path | Collection[str] | Panel | None = None
    min_vaf: float = 0
    leave_out: Collection[str | int] = ()
    keep: Collection[str | int] = ()
    device: str = "auto"

    def __post_init__(self) -> None:
        if not 0 <= self.min_vaf <= 1:
            raise InputError(
                f"The lowest allele fraction is {self.min_vaf}; give it from 0 to 1.", option="min_vaf"
            )
        for name in "tumor", "rule_out", "leave_out", "keep":
            given = getattr(self, name)
            if given is not None:
                object.__setattr__(self, name, (given,) if isinstance(given, str | int) else tuple(given))


def with_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Spell out a function's keyword `options` as the fields of `ScoringOptions`, for callers and `help`."""
    signature, fields = inspect.signature(function), inspect.signature(ScoringOptions).parameters

    @wraps(function)
    def spelled_out(*arguments: Any, **keywords: Any) -> Result:
        options = ScoringOptions(**{name: keywords.pop(name) for name in fields if name in keywords})
        return function(*arguments, **keywords, options=options)

    own = [parameter for name, parameter in signature.parameters.items() if name != "options"]
    spelled_out.__signature__ = signature.replace(parameters=[*own, *fields.values()])  # type: ignore[attr-defined]
    spelled_out.__doc__ = f"{inspect.getdoc(function)}\n\n{inspect.getdoc(ScoringOptions)}"
    return spelled_out
