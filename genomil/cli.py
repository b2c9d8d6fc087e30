"""The `genomil` command. Each subcommand lives in `commands/` and imports its work only when it runs."""

import os
import sys
from typing import Annotated

import typer

import genomil
from genomil.commands import app, call, download, evaluate, predict, read, report, train
from genomil.commands.options import advised
from genomil.core.errors import InputError
from genomil.core.garbage import collect_rarely

cli = typer.Typer(
    help="Tumor type, MSI and somatic calls, with the reasons. For research, not diagnosis.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (
    app.app,
    read.read,
    predict.predict,
    report.report,
    evaluate.evaluate,
    train.train,
    call.call,
    download.download,
):
    cli.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"genomil {genomil.__version__}")
        raise typer.Exit


@cli.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_rarely()
    # A sample's name must not end a finished run, in a locale that cannot spell it.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli()
    except BrokenPipeError:
        # The reader of stdout, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"genomil: {advised(error) if isinstance(error, InputError) else error}", file=sys.stderr)
        sys.exit(2)
