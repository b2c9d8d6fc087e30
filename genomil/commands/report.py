from pathlib import Path
from typing import Annotated

import typer

import genomil
from genomil.commands import options
from genomil.commands.read import Columns, Join, Tumor, column_mapping
from genomil.progress import bars


def report(
    files: options.Files,
    out: Annotated[Path, typer.Option(help="The folder for the reports.")],
    model: options.Model = None,
    reference: options.Reference = None,
    build: options.Build = None,
    column: Columns = None,
    join: Join = False,
    tumor: Tumor = None,
    sex: options.Sex = None,
    age: options.Age = None,
    samples: options.Samples = None,
    rule_out: options.RuleOut = None,
    panel: options.Panel = None,
    min_vaf: options.MinVaf = 0,
) -> None:
    """Write a printable HTML report for each tumor."""
    reading = {
        "reference": reference,
        "build": build,
        "columns": column_mapping(column),
        "join": join,
        "tumor": tumor,
    }
    known = {"sex": sex, "age": age, "samples": samples, "rule_out": rule_out or (), "panel": panel}
    with bars() as progress:
        paths = genomil.report(
            files, out, progress=progress, model=model, min_vaf=min_vaf, **reading, **known
        )
    typer.echo("\n".join(map(str, paths.values())))
