"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from genomil.core.errors import InputError
from genomil.core.notes import Note

Files = Annotated[
    list[Path],
    typer.Argument(
        help="Files of mutations, copy number or fusions, a lab's report, or a typed list.", metavar="FILE..."
    ),
]
Model = Annotated[str | None, typer.Option(help="A model folder, or the name of a shipped model.")]
Reference = Annotated[Path | None, typer.Option(help="The reference genome, as FASTA or 2bit.")]
Build = Annotated[str | None, typer.Option(help="GRCh37 or GRCh38, where the file does not settle it.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=NAME", help="The file's column for a field, such as start=Locus."
    ),
]
Join = Annotated[
    bool, typer.Option("--join", help="The files are parts of one sample, such as SNVs and indels.")
]
Tumor = Annotated[list[str] | None, typer.Option(metavar="NAME", help="The tumor's column in a VCF.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes to use.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Sex = Annotated[str | None, typer.Option(help="male or female. It rules out the other sex's tumor types.")]
Age = Annotated[float | None, typer.Option(help="The age at diagnosis, in years.")]
BiopsySite = Annotated[str | None, typer.Option(help="Where the metastasis was sampled, such as liver.")]
Histology = Annotated[
    str | None, typer.Option(help="What the microscope showed, such as squamous. It rules out the rest.")
]
Samples = Annotated[
    Path | None,
    typer.Option(help="A table of each sample's sex, age, biopsy_site, histology or other inputs."),
]
RuleOut = Annotated[
    list[str] | None,
    typer.Option(metavar="TYPE", help="A type, family or histology that it cannot be. Repeatable."),
]
Genes = Annotated[
    str | None, typer.Option(metavar="PANEL", help="The panel: a known one's name, genes, or a file of them.")
]
LeaveOut = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="An alteration ('BRAF V600E') or gene to leave out. Repeatable."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="An alteration or gene to score although it was set aside. Repeatable."
    ),
]
SkipUnreadable = Annotated[
    bool,
    typer.Option("--skip-unreadable", help="Go on without the files that cannot be read, and list them."),
]
Device = Annotated[str, typer.Option(metavar="auto|cpu|gpu", help="Where the models run.")]
Panel = Annotated[
    bool | None,
    typer.Option("--panel/--exome", help="The kind of assay, if the mutations should not decide."),
]
MinVaf = Annotated[float, typer.Option(help="Leave out mutations below this allele fraction.")]


def advised(message: InputError | Note) -> str:
    """An error or a note, with the flag that answers it."""
    flag = {"columns": "column"}.get(message.option, message.option.replace("_", "-"))
    return f"{message} See --{flag}." if flag else str(message)


def say(line: str) -> None:
    typer.echo(advised(line) if isinstance(line, Note) else line, err=True)


def column_mapping(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise InputError(f"--column takes FIELD=NAME, such as start=Locus, not {bad[0]}.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def _scoring(
    *,
    model: Model = None,
    reference: Reference = None,
    build: Build = None,
    column: Columns = None,
    join: Join = False,
    tumor: Tumor = None,
    skip_unreadable: SkipUnreadable = False,
    sex: Sex = None,
    age: Age = None,
    biopsy_site: BiopsySite = None,
    histology: Histology = None,
    samples: Samples = None,
    rule_out: RuleOut = None,
    panel: Panel = None,
    genes: Genes = None,
    min_vaf: MinVaf = 0,
    leave_out: LeaveOut = None,
    keep: Keep = None,
    device: Device = "auto",
) -> None:
    """The options of `genomil.score`, as a command spells them."""


def with_scoring(command: Callable[..., None]) -> Callable[..., None]:
    """Offer those options too. The command gets them as `**scoring`."""

    @wraps(command)
    def run(*, column: list[str] | None, **others: Any) -> None:
        lists = {name: others[name] or () for name in ("rule_out", "leave_out", "keep")}
        command(columns=column_mapping(column), **others | lists)

    *own, _ = inspect.signature(command).parameters.values()
    signature = inspect.Signature([*own, *inspect.signature(_scoring).parameters.values()])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
