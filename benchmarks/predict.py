"""`genomil predict` and `genomil.predict()`, from one exome to ten times the GDC cohort."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import genomil
from benchmarks.baseline import baseline_rates
from benchmarks.common import DATA, GENOMIL, cost_of, median_seconds, print_table

EXOME, COHORT = DATA / "files/gdc_aliquot_luad.maf", DATA / "tcga/gdc.parquet"


def renamed(path: Path, copies: int) -> Path:
    """The cohort under names that no fold knows, so that all five score each tumor."""
    source = pq.ParquetFile(COHORT)
    with pq.ParquetWriter(path, source.schema_arrow) as writer:
        for copy in range(copies):
            for batch in source.iter_batches(200_000):
                names = pc.replace_substring(batch[0].cast(pa.string()), "TCGA", f"copy{copy}")
                writer.write_batch(batch.set_column(0, batch.schema.field(0), names.cast(batch[0].type)))
    return path


def main(copies: tuple[int, ...] = (1, 10)) -> None:
    rows, five_times = pq.ParquetFile(COHORT).metadata.num_rows, 5 / baseline_rates()["score"]
    with tempfile.TemporaryDirectory() as folder:
        runs: dict[str, tuple[list[str | Path], int]] = {
            "One exome": ([EXOME], 0),
            "gdc.parquet": ([COHORT], rows),
        }
        for count in copies:
            runs[f"gdc.parquet × {count}, as new tumors"] = (
                [renamed(Path(folder, f"{count}.parquet"), count)],
                rows * count,
            )
        runs["gdc.parquet, with --evidence"] = [COHORT, "--evidence"], 0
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
    calls = {
        "predict": lambda: genomil.predict(EXOME),
        "score().explain": lambda: genomil.score(EXOME).explain(),
    }
    print_table(
        ["Python, one exome, model loaded", "Seconds"],
        ([f"genomil.{name}()", f"{median_seconds(call):.2f}"] for name, call in calls.items()),
    )


if __name__ == "__main__":
    main()
