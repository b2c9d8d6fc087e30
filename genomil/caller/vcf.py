"""Calls as a VCF, written and read back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from genomil.caller.candidates import COUNTS
from genomil.caller.error_model import ErrorModel
from genomil.caller.prior import STRATA
from genomil.caller.recipe import Rules
from genomil.caller.truth import SITE, genotype
from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.genome import BUILDS, chromosome_name
from genomil.genome.models import genome_of_lengths
from genomil.io.vcf.raw import open_vcf

THRESHOLD = 0.5
COLUMNS = [*SITE, "slide", *COUNTS, "probability"]
_TABIX_LIMIT = 2**29
_DEFINITIONS = f"""\
##FILTER=<ID=PASS,Description="All filters passed">
##FILTER=<ID=low_probability,Description="The probability of a somatic mutation is below {THRESHOLD}">
##INFO=<ID=SOMATIC,Number=0,Type=Flag,Description="Called as a somatic mutation">
##INFO=<ID=PROB,Number=1,Type=Float,Description="Probability of a somatic mutation">
##INFO=<ID=SLIDE,Number=1,Type=Integer,Description="How far right an indel could lie just as well">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype: 0/1 marks the tumor, whatever its copy number">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Usable reads with each allele">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Usable reads">
##FORMAT=<ID=AF,Number=A,Type=Float,Description="Share of the usable reads with the variant">"""


@dataclass(frozen=True)
class CallsHeader:
    samples: tuple[str, str]
    contigs: Mapping[str, int | None]
    model: str
    rules: Rules | None
    rates: np.ndarray
    errors: ErrorModel | None
    """This and `rules` are None in a VCF that does not state them."""
    notes: Sequence[str]

    @property
    def is_human(self) -> bool:
        """By the contigs' lengths. A pileup alone gives none, so there by their names."""
        lengths = {name: length for name, length in self.contigs.items() if length}
        return genome_of_lengths(lengths) in BUILDS if lengths else any(map(chromosome_name, self.contigs))

    def text(self) -> str:
        assert self.rules and self.errors
        lines = [
            "##fileformat=VCFv4.2",
            f"##source=genomil {version('genomil')} somatic caller; for research, not diagnosis",
            f"##genomil_model={self.model}",
            f"##genomil_rates={','.join(f'{rate:g}' for rate in self.rates)}",
            f"##genomil_rules={','.join(f'{key}:{value}' for key, value in self.rules)}",
            *(f"##{key}={value}" for key, value in self.errors.stated()),
            *(f"##genomil_note={note}" for note in self.notes),
            _DEFINITIONS,
            *(
                f"##contig=<ID={name},length={length}>" if length else f"##contig=<ID={name}>"
                for name, length in self.contigs.items()
            ),
            f"##tumor_sample={self.samples[0]}",
            f"##normal_sample={self.samples[1]}",
            "\t".join(
                ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *self.samples)
            ),
        ]
        return "\n".join(lines) + "\n"


def sample_names(tumor: str | None, normal: str | None) -> tuple[str, str]:
    """Two distinct names that a VCF can hold."""
    tumor, normal = (re.sub(r"[\s,<>\x00-\x1f]+", "_", name or "") for name in (tumor, normal))
    names = tumor or "TUMOR", normal or "NORMAL"
    return names if names[0] != names[1] else ("TUMOR", "NORMAL")


def check_name(path: Path) -> None:
    if not path.name.endswith((".vcf", ".vcf.gz")) or path.is_dir():
        raise InputError(
            f"The output must be a file whose name ends in .vcf.gz or .vcf, which {path.name} is not."
        )


def in_order(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The calls, sorted within each contig. Of indels that left-align to one record, the likeliest stays."""
    unfinished: list[pd.DataFrame] = []
    for table in tables:
        if len(table):
            last = table["contig"] == table["contig"].iloc[-1]
            if not last.all() or (unfinished and unfinished[0]["contig"].iloc[0] != table["contig"].iloc[0]):
                yield _sorted([*unfinished, table[~last]])
                unfinished = []
            unfinished.append(table[last])
    if unfinished:
        yield _sorted(unfinished)


def _sorted(tables: list[pd.DataFrame]) -> pd.DataFrame:
    calls = pd.concat(tables)
    calls = calls.assign(order=pd.factorize(calls["contig"])[0])
    calls = calls.sort_values(["order", *SITE[1:], "probability", "tumor_alt"], kind="stable")
    return calls.drop_duplicates(SITE, keep="last")


def write(path: Path, header: CallsHeader, tables: Iterable[pd.DataFrame]) -> int:
    """Write a VCF, indexed if its name ends in .gz. Returns the number of records that pass."""
    passing = 0
    with atomic_write(path) as draft:
        text = draft.with_suffix("") if draft.suffix == ".gz" else draft
        with text.open("w", encoding="utf-8") as file:
            file.write(header.text())
            for calls in tables:
                file.writelines(_line(*row) for row in calls[COLUMNS].itertuples(index=False))
                passing += int((calls["probability"] >= THRESHOLD).sum())
        if text != draft:
            csi = any((length or 0) > _TABIX_LIMIT for length in header.contigs.values())
            pysam.tabix_index(str(text), preset="vcf", csi=csi)
            # An earlier run's file goes first, so that it never stands beside the new index.
            for suffix in "", ".tbi", ".csi":
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            suffix = ".csi" if csi else ".tbi"
            Path(f"{draft}{suffix}").replace(f"{path}{suffix}")
    return passing


def _line(contig: str, position: int, ref: str, alt: str, slide: int, *numbers: float) -> str:
    *counts, probability = numbers
    verdict = "PASS\tSOMATIC;" if probability >= THRESHOLD else "low_probability\t"
    samples = (
        f"{call}:{reference},{variant}:{depth}:{variant / depth:.4g}"
        for call, (depth, reference, variant) in (("0/1", counts[:3]), ("0/0", counts[3:]))
    )
    quality = abs(10 * np.log10(max(1 - probability, 5e-5)))
    info = f"PROB={probability:g};SLIDE={slide}" if slide else f"PROB={probability:g}"
    site = f"{contig}\t{position}\t.\t{ref}\t{alt}\t{quality:.1f}\t{verdict}{info}\tGT:AD:DP:AF"
    return "\t".join((site, *samples)) + "\n"


def read(path: Path) -> tuple[CallsHeader, pd.DataFrame]:
    """What `write` wrote."""
    rows = []
    try:
        with open_vcf(path) as (stated, records):
            (tumor, normal), (model,) = stated.samples, stated.values("genomil_model")
            rates = np.array(stated.values("genomil_rates")[0].split(","), float).reshape(len(STRATA))
            rules = [dict(it.split(":") for it in line.split(",")) for line in stated.values("genomil_rules")]
            contigs = re.findall(r"<ID=([^,>]+)(?:,length=(\d+))?", "".join(stated.values("contig")))
            header = CallsHeader(
                (tumor, normal),
                {name: int(length) if length else None for name, length in contigs},
                model,
                Rules.model_validate(rules[0]) if rules else None,
                rates,
                ErrorModel.from_stated(stated.values),
                stated.values("genomil_note"),
            )
            for record in records:
                info = dict(item.partition("=")[::2] for item in record["INFO"].split(";"))
                samples = genotype(record, tumor), genotype(record, normal)
                counts = [int(count) for it in samples for count in (it["DP"], *it["AD"].split(","))]
                site = record["CHROM"], int(record["POS"]), record["REF"], record["ALT"]
                rows.append((*site, int(info.get("SLIDE", 0)), *counts, float(info["PROB"])))
        return header, pd.DataFrame(rows, columns=COLUMNS).astype(
            dict.fromkeys(["position", "slide", *COUNTS], "int64") | {"probability": float}
        )
    except InputError:
        raise
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path.name} is not a VCF as `genomil call` writes it.") from error
