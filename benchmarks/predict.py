"""`genomil predict` and `genomil.predict()`, from one tumor to 24,000 panels and ten times the GDC cohort."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import genomil
from benchmarks.baseline import baseline_rates
from benchmarks.common import DATA, GENOMIL, cost_of, median_seconds, print_table
from genomil.genome import coding_positions, genes
from genomil.mutations import annotate

EXOME, COHORT = DATA / "files/gdc_aliquot_luad.maf", DATA / "tcga/gdc.parquet"
PANELS = [DATA / "panels" / name for name in ("mutations.parquet", "copy_number.tsv", "fusions.tsv")]


def renamed(path: Path, copies: int) -> Path:
    """The cohort under names that no fold knows, so that all five score each tumor."""
    source = pq.ParquetFile(COHORT)
    with pq.ParquetWriter(path, source.schema_arrow) as writer:
        for copy in range(copies):
            for batch in source.iter_batches(200_000):
                names = pc.replace_substring(batch[0].cast(pa.string()), "TCGA", f"copy{copy}")
                writer.write_batch(batch.set_column(0, batch.schema.field(0), names.cast(batch[0].type)))
    return path


def hypermutated(path: Path, size: int = 500_000) -> Path:
    """One simulated tumor, all of whose mutations are coding."""
    rng, known = np.random.default_rng(0), genes().query("coding_length > 900")
    hit = known.iloc[rng.integers(len(known), size=size)]
    start = coding_positions(hit["gene"], rng.integers(900, size=size), build="GRCh38")
    table = pd.DataFrame({"Chromosome": hit["chrom"].to_numpy(), "Start_Position": start})
    table.assign(NCBI_Build="GRCh38", Reference_Allele="C", Tumor_Seq_Allele2="T").to_parquet(path)
    return path


def one_tumor(folder: Path) -> None:
    panel = folder / "panel.maf"
    table = next(pq.ParquetFile(PANELS[0]).iter_batches(500)).to_pandas()
    table[table.iloc[:, 0] == table.iloc[0, 0]].to_csv(panel, sep="\t", index=False)
    rows = []
    for title, file in (
        ("An exome", EXOME),
        ("A panel", panel),
        ("500,000 mutations", hypermutated(folder / "h.parquet")),
    ):
        commands: list[list[str | Path]] = [
            ["read", file, "--annotate"],
            ["predict", file, "--evidence", "--out", folder],
            ["report", file, "--out", folder],
        ]
        costs = [min(cost_of(GENOMIL, *words) for _ in range(3)) for words in commands]
        rows.append([title, *(f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs)])
    print_table(["One tumor", "read --annotate", "predict --evidence", "report"], rows)


def cohorts(folder: Path, copies: tuple[int, ...]) -> None:
    rows, five_times = pq.ParquetFile(COHORT).metadata.num_rows, 5 / baseline_rates()["score"]
    runs: dict[str, tuple[list[str | Path], int]] = {
        "All panels, with copy number and fusions": ([*PANELS], 0),
        "gdc.parquet": ([COHORT], rows),
        "gdc.parquet, with --evidence": ([COHORT, "--evidence"], 0),
    }
    for count in copies:
        path = renamed(folder / f"{count}.parquet", count)
        runs[f"gdc.parquet × {count}, as new tumors"] = [path], rows * count
    costs = (
        (title, size, cost_of(GENOMIL, "predict", *words, "--out", folder))
        for title, (words, size) in runs.items()
    )
    print_table(
        ["genomil predict", "Seconds", "Of the baseline's time for five passes", "Memory"],
        (
            [
                title,
                f"{cost.seconds:.1f}",
                f"{cost.seconds / (size * five_times):.0%}" if size else "",
                f"{cost.megabytes / 1024:.1f} GB",
            ]
            for title, size, cost in costs
        ),
    )


def in_python() -> None:
    exome, panels = annotate(genomil.read(EXOME)), annotate(genomil.read(PANELS))
    one, some = (panels.select(panels.samples[:count]) for count in (1, 200))
    calls = {
        "Explain an exome": lambda: genomil.score(exome).explain(),
        "Explain a panel": lambda: genomil.score(one).explain(),
        "Explain 200 panels": lambda: list(genomil.score(some).explanations()),
    }
    print_table(
        ["Python, read and with the model loaded", "Seconds"],
        ([name, f"{median_seconds(call):.3f}"] for name, call in calls.items()),
    )


def main(copies: tuple[int, ...] = (1, 10)) -> None:
    with tempfile.TemporaryDirectory() as folder:
        one_tumor(Path(folder))
        cohorts(Path(folder), copies)
    in_python()


if __name__ == "__main__":
    main()
