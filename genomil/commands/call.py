import sys
from pathlib import Path
from typing import Annotated

import typer

from genomil.commands.options import Model, Reference, Scheduler, Workers, advised


def call(
    out: Annotated[Path, typer.Option(help="The VCF to write: NAME.vcf.gz, which is indexed, or NAME.vcf.")],
    tumor: Annotated[Path | None, typer.Option(help="The tumor's indexed BAM or CRAM.")] = None,
    normal: Annotated[Path | None, typer.Option(help="The normal's indexed BAM or CRAM.")] = None,
    reference: Reference = None,
    pileup: Annotated[
        Path | None,
        typer.Option(help="In place of the two: the text of samtools mpileup -B -s TUMOR NORMAL."),
    ] = None,
    regions: Annotated[Path | None, typer.Option(help="A BED file of the regions to call.")] = None,
    model: Model = None,
    rules: Annotated[
        str | None, typer.Option(help="Candidate rules, default or paper, for the model's own.")
    ] = None,
    min_probability: Annotated[
        float, typer.Option(help="Write candidates down to this; 0 writes all.")
    ] = 0.01,
    mutation_rate: Annotated[
        float | None, typer.Option(help="Mutations per megabase to expect, for the tumor's own estimate.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Call a pair that looks swapped or unrelated.")
    ] = False,
    device: Annotated[str, typer.Option(help="Where the network runs: auto, cpu or gpu.")] = "auto",
    chunk: Annotated[
        int | None, typer.Option(min=1, help="Bases in each task, or bytes of a pileup.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Call somatic SNVs and indels from a tumor's and a normal's reads."""
    from genomil import caller
    from genomil.core.progress import bars

    with bars() as progress:
        summary = caller.call(
            out=out,
            tumor=tumor,
            normal=normal,
            reference=reference,
            pileup=pileup,
            regions=regions,
            model=model,
            rules=rules,
            min_probability=min_probability,
            mutation_rate=mutation_rate,
            force=force,
            device=device,
            chunk=chunk,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    counts = f"{summary.calls:,} calls from {summary.candidates:,} candidates in {summary.megabases:,.2f} Mb"
    print(*map(advised, summary.notes), f"{counts}: {summary.path}", sep="\n", file=sys.stderr)
