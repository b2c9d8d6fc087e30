"""Typed or pasted alterations: each item as it is understood, or why it is not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from genomil.genome.symbols import similar_symbols
from genomil.genome.variant_names import recurrent_genes, recurrent_variants, variants_of
from genomil.genome.wording import event_name, mutation_name
from genomil.io.event_rows import AMPLIFICATION, DELETION, FUSION, MUTATION
from genomil.io.hgvs import NotUnderstood, interpret, one_letter
from genomil.io.typed_phrases import EVENTS, FINDINGS, NAMES, Phrase, split_phrases
from genomil.io.typed_words import MSI, TMB

LINE_LETTERS, MOST_LINES = 20_000, 5_000
_CONSEQUENCES = {
    "mis": "missense",
    "non": "nonsense",
    "sto": "nonsense",
    "tru": "truncating",
    "fra": "frameshift",
    "in": "inframe",
    "s[yi]": "silent",
    "s[pk]": "splice",
    "pro": "promoter",
}


@dataclass(frozen=True)
class TypedItem:
    """text: as typed, with the words that it shares with its neighbors, so that it reads alone.
    name: what it is understood as; or else empty, with the `problem` and `suggestions` to type instead.
    negative: it is understood and adds no alteration, as `ALK negative` or a germline variant.
    kind: a kind of alteration, `MSI` or `TMB`.
    change: a mutation's, for `hgvs.interpret`; or the lab's result.
    """

    text: str
    name: str = ""
    problem: str = ""
    suggestions: tuple[str, ...] = ()
    negative: bool = False
    kind: str = ""
    gene: str = ""
    partner: str = ""
    change: str = ""
    vaf: float = np.nan

    @property
    def understood(self) -> bool:
        return not self.problem


def _number(text: str) -> float:
    found = re.search(r"\d+(?:[.,]\d+)?", text)
    return float(found[0].replace(",", ".")) if found else np.nan


def _fraction(text: str) -> float:
    value = _number(text) / (100 if "%" in text or _number(text) > 1 else 1)
    return value if value <= 1 else np.nan


def _dna(text: str) -> str:
    name = re.sub(r"^C\.? ?| ", "", text.upper())
    return "c." + re.sub("DEL|INS|DUP", lambda word: word[0].lower(), name)


def change_name(gene: str, said: dict[str, str]) -> str:
    """What the words say of a mutation, as `interpret` takes it. Empty where they name none."""
    word = said.get("consequence", "").lower()
    consequence = word and next((name for start, name in _CONSEQUENCES.items() if re.match(start, word)), "")
    dna = _dna(said["dna"]) if "dna" in said else ""
    if "protein" in said:
        name = one_letter(said["protein"])
        if name[-1].isdigit() and not re.search("[a-z]", name):
            ends = {"deletion": "del", "frameshift": "fs", "splice": "_splice", "nonsense": "*"}
            name += ends.get("deletion" if DELETION in said else consequence, "")
        return f"p.{name} {dna}".strip()
    if dna:
        return dna
    if gene == "FLT3" and "insertion" in said:
        return "exon 14 insertion"
    # Lost exons are a gene's deletion, where a deletion in an exon is a small one.
    lost = DELETION in said and ("-" in said.get("exon", "") or "los" in said[DELETION].lower())
    if "exon" in said and not lost and AMPLIFICATION not in said:
        text = f"{said['exon'].lower()} {' '.join(said)}"
        kinds = {"skipping": word.startswith("skip"), "splice site": consequence == "splice"}
        kinds |= {"insertion": "ins" in text, "deletion": "del" in text, "mutation": True}
        return f"exon {_number(said['exon']):.0f} {next(kind for kind, meant in kinds.items() if meant)}"
    if "codon" in said:
        return f"codon {_number(said['codon']):.0f}"
    if DELETION in said and consequence not in ("frameshift", "inframe"):
        return ""
    return consequence or ("mutation" if "mutation" in said and not said.keys() & {*EVENTS} else "")


def _usual(gene: str) -> tuple[str, ...]:
    hot = [it for it in variants_of(gene)[:2] if it.tumors >= 100]
    names = [mutation_name(gene, it.name and f"p.{it.name}", it.consequence) for it in hot]
    return tuple(dict.fromkeys([*names, *(f"{gene} {kind}" for kind in (MUTATION, *EVENTS))]))


def _genes_with(said: dict[str, str]) -> list[str]:
    """Where the change is a recurrent one, the commonest first."""
    name, table = change_name("", said).partition(" c.")[0], recurrent_variants()
    found = (
        table[(table.name if name.startswith("p.") else table.cdna) == name[2:]] if "." in name else table[:0]
    )
    exons = {
        "exon 19 deletion": ["EGFR"],
        "exon 20 insertion": ["EGFR", "ERBB2"],
        "exon 14 skipping": ["MET"],
    }
    return (exons | {"promoter": ["TERT"]}).get(name) or found.nlargest(3, "tumors").gene.unique().tolist()


def _fault(phrase: Phrase, said: dict[str, str]) -> tuple[str, tuple[str, ...]] | None:
    """Why the words make no alteration, and what to type instead."""
    text, gene = phrase.text, phrase.genes[0].value if phrase.genes else ""
    if "arm" in said and not gene:
        return "A change of a chromosome cannot be typed. Name its genes, or add a file of segments.", ()
    if "stain" in said:
        return "This is not a result of sequencing, so the models cannot use it.", ()
    if word := said.get("unknown"):
        spelled = similar_symbols(word, ["AMPLIFICATION", "DELETION", "FUSION", "MUTATION", "PROMOTER"])
        genes = recurrent_genes() if not gene or FUSION in said else []
        others = [it.lower() for it in spelled] or similar_symbols(word, genes)
        what = "understood" if gene else "a known gene"
        return f"{word[:40]} is not {what}.", tuple(text.replace(word, other, 1) for other in others)
    if "locus" in said and not said.keys() & {*NAMES, *EVENTS} and len(phrase.genes) < 2:
        return "Type the gene and its change, or give positions in a file with their build.", ()
    if not gene:
        return "It names no gene.", tuple(f"{symbol} {text}" for symbol in _genes_with(said))
    if "slight" in said and not said.keys() & {*NAMES}:
        meant = AMPLIFICATION if re.search("(?i)gain|amp", said["slight"]) else DELETION
        return "Only amplifications and deep deletions are used. If it is one, say so.", (f"{gene} {meant}",)
    if AMPLIFICATION in said and said.keys() & {"protein", "dna", DELETION, FUSION}:
        return "It holds two alterations. Give each its own line.", ()
    return None


def _item(phrase: Phrase) -> Iterator[TypedItem]:
    said = {kind: word.value for kind, word in phrase.said.items()}
    genes, item = [word.value for word in phrase.genes], TypedItem(phrase.text)
    if "negative" in said and said.keys() & {MSI, TMB}:
        yield replace(item, name="Not found, so not used", negative=True)
    elif phrase.unattached:
        problem = "It may be about the line above or those below. Put it on the same line, or add a colon."
        yield replace(item, problem=problem)
    elif MSI in said:
        status = "MSI-high" if re.search(r"(?i)(h|high|unstable)$", said[MSI]) else "MSS"
        status = "MSI-low" if re.search(r"(?i)(l|low)$", said[MSI]) else status
        yield replace(item, name=f"The lab's result: {status}", kind=MSI, change=status)
    elif TMB in said:
        # A bound is no figure.
        value = np.nan if re.search("[<>≤≥]", said[TMB]) else _number(said[TMB])
        shown = said[TMB] if np.isnan(value) else f"{value:g} mutations per megabase"
        yield replace(item, name=f"The lab's result: {shown}", kind=TMB, change=str(value))
    elif "negative" in said and "unknown" not in said:
        yield replace(item, name="Not found, so not used", negative=True)
    elif fault := _fault(phrase, said):
        yield replace(
            item,
            problem=fault[0],
            suggestions=fault[1],
            gene="".join(genes[:1]) if said.keys() & FINDINGS else "",
        )
    elif len(genes) > 1 and phrase.link == "/" and said.keys() & {AMPLIFICATION, DELETION, "mutation"}:
        for word in phrase.genes:
            yield from _item(Phrase(" ".join([word.value, *said.values()]), [word], phrase.said))
    elif len(genes) > 2 or (len(genes) == 2 and said.keys() & {"protein", "dna", AMPLIFICATION}):
        yield replace(item, problem="It names several genes. Give each alteration its own line.")
    elif "germline" in said:
        yield replace(item, name="Inherited, so not used", negative=True)
    elif len(genes) == 2 or (FUSION in said and "protein" not in said):
        gene, partner = [*genes, ""][:2]
        yield replace(item, name=event_name(FUSION, gene, partner), kind=FUSION, gene=gene, partner=partner)
    else:
        yield alteration(item.text, genes[0], said)


def alteration(text: str, gene: str, said: dict[str, str]) -> TypedItem:
    """A mutation, an amplification or a deletion of one gene."""
    if name := change_name(gene, said):
        try:
            change = interpret(gene, name)
        except NotUnderstood as error:
            others = [f"{gene} {it}" for it in error.changes] or [
                f"{it} {name.removeprefix('p.')}" for it in _genes_with(said)
            ]
            return TypedItem(text, problem=str(error), gene=gene, suggestions=tuple(others))
        usual = mutation_name(gene, change.name, change.consequence, change.codon)
        return TypedItem(
            text, usual, kind=MUTATION, gene=gene, change=name, vaf=_fraction(said.get("vaf", ""))
        )
    if kind := next((kind for kind in (AMPLIFICATION, DELETION) if kind in said), ""):
        return TypedItem(text, event_name(kind, gene), kind=kind, gene=gene)
    return TypedItem(text, problem=f"It does not say what was found in {gene}.", suggestions=_usual(gene))


def parse_typed(text: str) -> list[TypedItem]:
    """Every item of the text, in order. Headings and lines that start with `#` are none."""
    lines = text.splitlines()
    if len(lines) > MOST_LINES or max(map(len, lines), default=0) > LINE_LETTERS:
        limit = f"{MOST_LINES:,} lines of {LINE_LETTERS:,} characters"
        return [TypedItem(text[:40], problem=f"The text is past the limit of {limit}.")]
    return [item for phrase in split_phrases(text) for item in _item(phrase)]
