from pathlib import Path
from typing import Annotated, Any

import typer

import genomil
from genomil.commands import options


@options.with_scoring
def evaluate(
    files: options.Files,
    labels: Annotated[Path, typer.Option(help="A table with a sample column and the true labels.")],
    out: Annotated[Path, typer.Option(help="The folder for metrics.json, tables and figures.")],
    label_column: Annotated[
        str | None, typer.Option(help="The labels' column, if it is not named like the model's target.")
    ] = None,
    target: Annotated[str | None, typer.Option(help="Which of a model's several targets to measure.")] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The positive one of two classes.")
    ] = None,
    **scoring: Any,
) -> None:
    """Measure a model against your labels."""
    own: dict[str, Any] = {"label_column": label_column, "target": target, "positive": positive}
    outcomes = genomil.evaluate(files, labels, out=out, say=options.say, **own, **scoring)
    typer.echo(outcomes.headline().to_string(float_format="{:.3f}".format))
    options.say(f"Wrote {out / 'metrics.json'}, with tables and figures. For research, not diagnosis.")
