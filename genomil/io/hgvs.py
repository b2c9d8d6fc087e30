"""What the name of a change says of a mutation: its codon and consequence, and perhaps its bases."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from genomil.genome import genes
from genomil.genome.variant_names import (
    HOTSPOT_TUMORS,
    RecurrentVariant,
    is_renumbered,
    model_codon,
    short_change,
    variants_of,
)
from genomil.io.consequences import AMINO_ACIDS

ACID = rf"(?:{'|'.join(AMINO_ACIDS)}|Stop|[ACDEFGHIKLMNPQRSTVWYX*])"
_LONG_ACIDS = {name.upper(): letter for name, letter in AMINO_ACIDS.items()} | {"STOP": "*"}
_WORDS = re.compile(r"(delins|del|ins|dup|fs|ext|_splice)", re.IGNORECASE)
_SHAPES = {
    "splice": r"[A-Z*]?\d+_splice",
    "start_stop": r"M1(\?|[A-Z]|_.*|del)|\*\d+([A-Z?]|.*ext|del).*",
    "frameshift": r"[A-Z*]*\d+(_[A-Z*?]?\d+)?[A-Z*]*fs.*",
    "silent": r"([A-Z*])\d+(=|\1)",
    "nonsense": r"[A-Z]\d+\*|[A-Z]*\d+(_[A-Z]?\d+)?(delins|ins|>)[A-Z]*\*[A-Z]*",
    "missense": r"[A-Z]\d+[A-Z]?",
    "inframe": r"[A-Z]*\d+(_[A-Z*]?\d+)?[A-Z]*(delins|del|ins|dup|>)[A-Z\d]*",
}
_PROMOTER_NAMES = {"C228T": "-124C>T", "C250T": "-146C>T", "C228A": "-124C>A"}
_PROMOTER_SITES = {"-124C>T": (1295228, "A"), "-146C>T": (1295250, "A"), "-124C>A": (1295228, "T")}
_DNA = re.compile(
    r"([-*]?)(\d+)([+-]\d+)?(?:_([-*]?\d+)([+-]\d+)?)?(?:([ACGT]+)>([ACGT]+)|(del|ins|dup)(\w*))"
)
_EXON_KINDS = {"deletion": -1, "insertion": 1}


class NotUnderstood(ValueError):
    """The message is a sentence for the user. `changes` might be what was meant."""

    def __init__(self, message: str, changes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.changes = changes


class Change(NamedTuple):
    """`name` is as in the table's `protein_change`. The bases are known from a recurrent `variant`, or from a
    `base`: its coding offset, and its alleles on the gene's strand.
    """

    name: str
    consequence: str
    codon: int = 0
    variant: RecurrentVariant | None = None
    base: tuple[int, str, str] | None = None


@cache
def protein_lengths() -> dict[str, int]:
    """With the stop codon."""
    return dict(zip(genes().gene.tolist(), (genes().coding_length // 3).tolist(), strict=True))


def one_letter(text: str) -> str:
    """`p.(Gly12Asp)` and `g12d` are `G12D`."""
    if usual := re.fullmatch(r"p\.([A-Z]\d+[A-Z*=])", text):
        return usual[1]
    pieces = _WORDS.split(
        re.sub(r"^p\.?(?=[(\[A-Za-z*\s])|[()\[\]\s]", "", text.replace("P.", "p.")).replace("-", "_")
    )
    long_names = re.search("(?i)^(" + "|".join(_LONG_ACIDS) + r")\d", pieces[0])
    # Among single letters only a stop is ever spelled out.
    pattern = "|".join(_LONG_ACIDS) if long_names else r"(?<=\d)(TER|STOP)$|^TER(?=\d)"
    pieces[::2] = [re.sub(pattern, lambda name: _LONG_ACIDS[name[0]], it.upper()) for it in pieces[::2]]
    pieces[1::2] = [word.lower() for word in pieces[1::2]]
    return re.sub(r"(fs|ext)X", r"\1*", "".join(pieces))


def _codon(gene: str, number: int) -> int:
    """0 where only a longer isoform has it."""
    codon, length = model_codon(gene, number), protein_lengths().get(gene, number)
    if not number or codon > 1.5 * length:
        raise NotUnderstood(f"{gene} has no codon {number}: it has about {length - 1:,}.")
    return codon if 0 < codon <= length else 0


def _known(variant: RecurrentVariant, name: str = "") -> Change:
    return Change(f"p.{variant.name}" if variant.name else name, variant.consequence, variant.codon, variant)


@lru_cache(2**11)
def _by_name(gene: str) -> dict[str, RecurrentVariant]:
    """A variant's usual name comes before another's alias, and the commoner before the rarer."""
    rarest_first = variants_of(gene)[::-1]
    names = {alias: it for it in rarest_first for alias in it.aliases.split()}
    names |= {short_change(it.name): it for it in rarest_first} | {it.name: it for it in rarest_first}
    return names | {f"c.{short_change(it.cdna)}": it for it in rarest_first if it.cdna}


def _check_residue(gene: str, name: str, number: int) -> None:
    """A slip at a hotspot would lose the strongest evidence that a tumor has."""
    here = [it for it in variants_of(gene) if it.name[1:-1] == str(number)]
    if here and here[0].tumors >= HOTSPOT_TUMORS and here[0].name[0] != name[0] and not is_renumbered(gene):
        names = sorted(dict.fromkeys(it.name for it in here), key=lambda it: it[-1] != name[-1])
        raise NotUnderstood(
            f"{gene} has {here[0].name[0]} at codon {number}, not {name[0]}.", tuple(names[:3])
        )


def _of_protein(gene: str, name: str) -> Change:
    # Histones are numbered without their first methionine.
    if gene.startswith("H3") and (old := re.fullmatch(r"(K27|G34|K36)(\D.*)?", name)):
        name = f"{name[0]}{int(old[1][1:]) + 1}{old[2] or ''}"
    known = _by_name(gene)
    if re.fullmatch(r"[A-Z]\d+X", name):
        # X is a stop in old reports, but `G12X` is any change of a hotspot.
        usual = next((it for it in variants_of(gene) if it.name[:-1] == name[:-1]), None)
        any_change = usual and usual.consequence == "missense" and f"{name[:-1]}*" not in known
        name = name[:-1] if any_change else f"{name[:-1]}*"
    if variant := known.get(name) or known.get(short_change(name)):
        return _known(variant)._replace(name=f"p.{name}") if "fs" in name else _known(variant)
    consequence = next((word for word, shape in _SHAPES.items() if re.fullmatch(shape, name)), "")
    if not consequence:
        raise NotUnderstood(f"{name} is not a protein change such as G12D or Q61fs.")
    first, *rest = map(int, re.findall(r"\d+", name))
    if span := re.fullmatch(r"[A-Z]\d+_[A-Z](\d+)(?:delins|>)([A-Z]+)", name):
        consequence = "missense" if rest[0] - first + 1 == len(span[2]) else consequence
    codon = _codon(gene, first)
    if re.fullmatch(r"[A-Z]\d+[A-Z*]?", name):
        _check_residue(gene, name, first)
    return Change(f"p.{name}", consequence, 0 if consequence == "splice" else codon)


def _of_promoter(name: str) -> Change:
    name = _PROMOTER_NAMES.get(name, name.replace("G>A", "C>T"))
    site = _PROMOTER_SITES.get(name)
    found = (it for it in variants_of("TERT") if (it.start37, it.alt) == site and it.ref == "G")
    return Change(f"c.{name}" if name else "promoter", "promoter", variant=next(found, None))


def _of_dna(gene: str, name: str) -> Change:
    if variant := _by_name(gene).get(f"c.{short_change(name)}"):
        return _known(variant, f"c.{name}")
    if gene == "TERT" and name.startswith(("-", "1-")):
        return _of_promoter(name.removeprefix("1"))
    if not (match := _DNA.fullmatch(name)):
        raise NotUnderstood(f"c.{name} is not a change such as c.35G>A or c.68_69del.")
    outside, first, intron, last, last_intron, ref, alt, edit, bases = match.groups()
    if intron or last_intron or outside:
        depths = [abs(int(it or 0)) for it in (intron, last_intron if last else intron)]
        near = min(depths) <= 2 and bool(intron or last_intron)
        return Change(f"c.{name}", "splice" if near else "noncoding")
    number, span = (int(first) + 2) // 3, abs(int((last or first).lstrip("*")) - int(first)) + 1
    codon = _codon(gene, number)
    if edit:
        added = bases.partition("ins")[2] if edit == "del" else bases if edit == "ins" else ""
        growth = (int(added) if added.isdigit() else len(added)) + {"del": -span, "ins": 0, "dup": span}[edit]
    else:
        growth = len(alt) - len(ref)
    if growth:
        return Change(f"c.{name}", "frameshift" if growth % 3 else "inframe", codon)
    single = codon and not edit and len(ref) == 1 and ref != alt and not is_renumbered(gene)
    return Change(f"c.{name}", "unknown", codon, base=(int(first) - 1, ref, alt) if single else None)


def _of_exon(gene: str, name: str, exon: int, kind: str) -> Change:
    """The codon is that of the commonest such change in the exon."""
    if kind in ("skipping", "splice site"):
        return Change(name, "splice")
    for it in variants_of(gene):
        growth = len(it.alt.strip("-")) - len(it.ref.strip("-"))
        if it.exon == exon and it.consequence == "inframe" and growth * _EXON_KINDS.get(kind, 0) > 0:
            return Change(name, "inframe", it.codon)
    if (gene, exon) == ("MET", 14):
        return Change(name, "splice")
    commonest = next((it for it in variants_of(gene) if it.exon == exon), None)
    if kind == "mutation" and commonest and commonest.tumors >= HOTSPOT_TUMORS:
        return Change(name, commonest.consequence)
    return Change(name, "unknown")


@lru_cache(2**17)
def interpret(gene: str, name: str) -> Change:
    """`name` is `p.G12D`, `c.35G>A` or both, `exon 19 deletion`, `codon 12`, a consequence, or `mutation`.

    Its own `name` gives the same change again. Raises `NotUnderstood`.
    """
    if name.startswith("p."):
        protein, _, dna = name[2:].partition(" c.")
        if gene == "TERT" and protein in _PROMOTER_NAMES:
            return _of_promoter(protein)
        change = _of_protein(gene, protein)
        if dna and (match := _DNA.fullmatch(dna)) and match[6] and not match[3]:
            # The bases count only where they are this change's: the two may be on other transcripts.
            try:
                bases = _of_dna(gene, dna)
            except NotUnderstood:
                return change
            if bases.codon == change.codon and bases.name in (change.name, f"c.{dna}"):
                return change._replace(variant=bases.variant, base=bases.base)
        return change
    if name.startswith("c."):
        return _of_dna(gene, name[2:])
    if name == "promoter":
        return _of_promoter("") if gene == "TERT" else Change(name, "noncoding")
    if exon := re.fullmatch(r"exon (\d+) (.+)", name):
        return _of_exon(gene, name, int(exon[1]), exon[2])
    if codon := re.fullmatch(r"codon (\d+)", name):
        return Change(name, "missense", _codon(gene, int(codon[1])))
    return Change(name, {"mutation": "unknown", "truncating": "nonsense"}.get(name, name))
