"""Reading simulated MAFs and VCFs, beside `pandas.read_csv`."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import GENOMIL, cost_of, median_seconds, print_table
from genomil.genome import coding_positions, genes
from genomil.io.tsv import write_tsv
from genomil.mutations import Upload, annotate, read

COLUMNS, PATIENTS = 120, 500
_READ = "import sys; from genomil.mutations import annotate, read; annotate(read(sys.argv[1:]))"
_PANDAS = "import sys, pandas; [pandas.read_csv(path, sep='\\t') for path in sys.argv[1:]]"


def _mutations(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Coding SNVs of tumors with 250 each, in the columns of a GDC file that are read."""
    gene = genes().sample(rows, replace=True, weights="coding_length", random_state=rng)
    offset = rng.integers(gene.coding_length)
    start = coding_positions(gene.gene, offset)
    bases = np.array(list("ACGT"))
    context = rng.integers(4, size=(rows, 11))
    ref_count, alt_count = rng.integers(10, 200, rows), rng.integers(3, 90, rows)
    columns = {
        "Hugo_Symbol": gene.gene.array,
        "NCBI_Build": "GRCh38",
        "Chromosome": ("chr" + gene.chrom).array,
        "Start_Position": np.where(start > 0, start, gene.start),
        "End_Position": np.where(start > 0, start, gene.start),
        "Variant_Classification": rng.choice(
            ["Missense_Mutation", "Silent", "Splice_Region"], rows, p=[0.7, 0.27, 0.03]
        ),
        "Reference_Allele": bases[context[:, 5]],
        "Tumor_Seq_Allele1": bases[context[:, 5]],
        "Tumor_Seq_Allele2": bases[(context[:, 5] + rng.integers(1, 4, rows)) % 4],
        "Tumor_Sample_Barcode": np.repeat(
            [f"SIM-{n:020}" for n in rng.integers(2**60, size=-(-rows // 250))], 250
        )[:rows],
        "Mutation_Status": "Somatic",
        "HGVSp_Short": "p.A" + pd.Series(offset // 3 + 1).astype(str) + "V",
        "t_depth": ref_count + alt_count,
        "t_ref_count": ref_count,
        "t_alt_count": alt_count,
        "FILTER": "PASS",
        "CONTEXT": bases[context].view("U11").ravel(),
    }
    return pd.DataFrame(columns)


def _as_maf(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """As in real files, the other columns are empty, numbers, or words from a long list."""
    words = pd.array([f"ENST{n:011}.{n % 9}" for n in range(5000)], dtype="str")
    kinds = "", "", rng.integers(10**4, size=len(table)), words.take(rng.integers(5000, size=len(table)))
    others = {f"other_{n}": kinds[n % 4] for n in range(COLUMNS - table.shape[1])}
    return pd.concat([table, pd.DataFrame(others)], axis=1)


def _as_vcf(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    reads = table.t_ref_count.astype(str) + "," + table.t_alt_count.astype(str)
    columns = {
        "#CHROM": table.Chromosome,
        "POS": table.Start_Position,
        "ID": ".",
        "REF": table.Reference_Allele,
        "ALT": table.Tumor_Seq_Allele2,
        "QUAL": ".",
        "FILTER": "PASS",
        "INFO": "SOMATIC;DP=" + table.t_depth.astype(str),
        "FORMAT": "GT:AD",
        "NORMAL": "0/0:40,0",
        "TUMOR": "0/1:" + reads,
    }
    return pd.DataFrame(columns)


def simulate(path: Path, rows: int) -> Path:
    rng, shape = np.random.default_rng(rows), _as_vcf if path.suffix == ".vcf" else _as_maf
    with path.open("wb") as file:
        for start in range(0, rows, 100_000):
            write_tsv(shape(_mutations(min(rows - start, 100_000), rng), rng), file, header=not start)
    return path


def _patients(folder: Path) -> dict[str, list[Path]]:
    """A file for each patient, in each of several forms."""
    rng = np.random.default_rng(0)
    table = _mutations(250 * PATIENTS, rng)
    tumors = [rows.reset_index(drop=True) for _, rows in table.groupby(table.index // 250)]
    others = _as_maf(tumors[0], rng).drop(columns=table.columns)
    forms: dict[tuple[str, str], Callable[[pd.DataFrame], pd.DataFrame]] = {
        (f"gzipped MAFs of {COLUMNS} columns", "maf.gz"): lambda rows: pd.concat([rows, others], axis=1),
        (f"MAFs of {table.shape[1]} columns", "maf"): lambda rows: rows,
        ("MAFs with unlike headers", "tsv"): lambda rows: rows.sample(frac=1, axis=1, random_state=rng),
        ("VCFs", "vcf"): lambda rows: _as_vcf(rows, rng),
    }
    paths = {kind: [folder / f"{number}.{suffix}" for number in range(PATIENTS)] for kind, suffix in forms}
    for own, form in zip(paths.values(), forms.values(), strict=True):
        for path, rows in zip(own, tumors, strict=True):
            form(rows).to_csv(path, sep="\t", index=False)
    return paths


def _elsewhere(function: Callable[..., Any], *arguments: object) -> Any:
    """So that this process stays small: see `cost_of`."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def _timings(folder: Path) -> Iterator[tuple[str, ...]]:
    def simulated(name: str, rows: int) -> Path:
        return _elsewhere(simulate, folder / name, rows)

    def row(work: str, *command: str | Path) -> tuple[str, ...]:
        cost = cost_of(*command)
        return work, f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f}"

    def beside_pandas(what: str, *paths: Path) -> Iterator[tuple[str, ...]]:
        # The two are close, and a shared machine's speed drifts, so they take turns.
        turns = [[cost_of(sys.executable, "-c", code, *paths) for code in (_READ, _PANDAS)] for _ in range(5)]
        titles = f"`annotate(read(...))`, {what}", "`pandas.read_csv` of the same"
        for work, (seconds, megabytes) in zip(titles, np.median(turns, axis=0), strict=True):
            yield work, f"{seconds:.2f}", f"{megabytes:,.0f}"

    small = simulated("small.maf", 130)
    yield row("`genomil read`, 130 rows", GENOMIL, "read", small)
    for rows in 100_000, 1_000_000:
        path = simulated("large.maf", rows)
        size = f"{rows:,} rows of {COLUMNS} columns ({path.stat().st_size / 2**20:,.0f} MB)"
        yield from beside_pandas(size, path)
    yield row("`genomil read` of the same", GENOMIL, "read", path)
    for kind, paths in _elsewhere(_patients, folder).items():
        yield from beside_pandas(f"{PATIENTS} {kind} (250 rows each)", *paths)
    for rows in 500_000, 5_000_000:
        path = simulated("tumor.vcf", rows)
        yield row(
            f"`annotate(read(...))`, one tumor's VCF of {rows:,} records", sys.executable, "-c", _READ, path
        )
    upload = Upload(small.name, small.read_bytes())
    yield (
        "An upload of 130 rows, read and annotated, warm",
        f"{median_seconds(lambda: annotate(read(upload))):.3f}",
        "",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Work (simulated files; fresh processes unless warm)", "Seconds", "Peak MB"],
            _timings(Path(folder)),
        )


if __name__ == "__main__":
    main()
