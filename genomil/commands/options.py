"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[list[Path], typer.Argument(help="MAF, VCF or spreadsheet files.", metavar="FILE...")]
Model = Annotated[str | None, typer.Option(help="A model folder, or the name of a shipped model.")]
Reference = Annotated[Path | None, typer.Option(help="The reference genome, as FASTA or 2bit.")]
Build = Annotated[str | None, typer.Option(help="GRCh37 or GRCh38, where the file does not settle it.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes to use.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Sex = Annotated[str | None, typer.Option(help="male or female. It rules out the other sex's tumor types.")]
Age = Annotated[float | None, typer.Option(help="The age at diagnosis, in years.")]
Samples = Annotated[Path | None, typer.Option(help="A table of each sample's sex, age or other inputs.")]
RuleOut = Annotated[
    list[str] | None, typer.Option(metavar="TYPE", help="A type that it cannot be. Repeatable.")
]
Panel = Annotated[
    bool | None,
    typer.Option("--panel/--exome", help="The kind of assay, if the mutations should not decide."),
]
MinVaf = Annotated[float, typer.Option(help="Leave out mutations below this allele fraction.")]
