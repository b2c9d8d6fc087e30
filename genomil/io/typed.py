"""Typed or pasted alterations: each item as it is understood, or why it is not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from genomil.genome.symbols import similar_symbols
from genomil.genome.variant_names import cancer_genes, recurrent_variants, variants_of
from genomil.genome.wording import event_name, mutation_name
from genomil.io.event_rows import AMPLIFICATION, DELETION, FUSION, MUTATION
from genomil.io.hgvs import NotUnderstood, interpret, one_letter
from genomil.io.typed_words import Word, plain, words

MSI, TMB = "msi", "tmb"
LINE_LETTERS, MOST_LINES = 20_000, 5_000
_EVENTS = AMPLIFICATION, DELETION, FUSION
_NAMES = "protein", "dna", "exon", "codon"
_FINDINGS = {*_EVENTS, *_NAMES, "insertion", "consequence", "mutation", "slight", "negative"}
_BEFORE_GENES = "no", "without", "negative for"
_HEADINGS = {*_EVENTS, "negative", "germline"}
_CONSEQUENCES = {
    "mis": "missense",
    "non": "nonsense",
    "sto": "nonsense",
    "tru": "truncating",
    "fra": "frameshift",
}
_CONSEQUENCES |= {"in": "inframe", "s[yi]": "silent", "s[pk]": "splice", "pro": "promoter"}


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


@dataclass
class _Phrase:
    """The words of one item. `said` has the first word of each kind."""

    text: str
    genes: list[Word] = field(default_factory=list)
    said: dict[str, Word] = field(default_factory=dict)
    link: str = ""
    new_clause: bool = False

    @property
    def bare(self) -> bool:
        return not (_FINDINGS & set(self.said) or "unknown" in self.said or len(self.genes) > 1)

    def shared(self, kinds: set[str]) -> dict[str, Word]:
        return {kind: word for kind, word in self.said.items() if kind in kinds}

    def borrow(self, said: dict[str, Word]) -> None:
        missing = {kind: word for kind, word in said.items() if kind not in self.said}
        self.text = " ".join([self.text, *(word.value for word in missing.values())])
        self.said |= missing


def _runs(line: str) -> Iterator[list[Word]]:
    """The words between separators, parted again where another gene or change starts."""
    run: list[Word] = []
    for word in words(line):
        kinds = {it.kind for it in run}
        genes = [it.value for it in run if it.kind == "gene"]
        linked = len(run) > 1 and run[-1].kind == "link" and run[-2].kind == "gene"
        if word.kind == "gene" and not word.bracketed:
            new = bool(genes) and not linked and genes[-1] != word.value
        else:
            second = word.kind == "protein" and not word.bracketed and "protein" in kinds
            new = second or word.kind in (MSI, TMB) or word.value.lower() in _BEFORE_GENES
        if word.kind == "separator" or new or kinds & {MSI, TMB}:
            if run:
                yield run
            run = []
        if word.kind != "separator":
            run.append(word)
    if run:
        yield run


def _sibling(gene: Word, word: Word) -> Word:
    """The B of `CDKN2A/B`, or the 2 of `IDH1/2`."""
    if (
        len(word.value) <= 2
        and (name := re.sub(r"(\d+|[A-Z])$", word.value.upper(), gene.value)) != gene.value
    ):
        return next((it._replace(start=word.start) for it in words(name) if it.kind == "gene"), word)
    return word


def _phrase(line: str, run: list[Word]) -> _Phrase:
    text = line[run[0].start : run[-1].end]
    phrase = _Phrase(text + ")" if text.count("(") > text.count(")") else text)
    phrase.new_clause = line[: run[0].start].rstrip().endswith((";", "."))
    for before, word in zip([run[0], *run], run, strict=False):
        linked = before.kind == "link" and bool(phrase.genes) and phrase.genes[-1].end >= before.start - 1
        linked = linked and word.bracketed == phrase.genes[-1].bracketed
        if linked and before.value == "/" and word.kind in ("unknown", "filler", "number"):
            word = _sibling(phrase.genes[-1], word)
        if word.kind == "gene" and (linked or not phrase.genes):
            phrase.genes.append(word)
            phrase.link = before.value if linked else phrase.link
        elif word.kind not in ("gene", "link", "filler", "aside") and not (
            word.bracketed and word.kind == "unknown"
        ):
            phrase.said.setdefault(word.kind, word)
    return phrase


def _continues(last: _Phrase, phrase: _Phrase, *, same_line: bool) -> bool:
    """Whether words with no gene only say more of the item before them."""
    kinds = set(phrase.said)
    if not last.genes or kinds & {MSI, TMB, "unknown", "arm"}:
        return False
    if last.bare or not kinds - {"vaf", "number"}:
        return True
    return (
        same_line
        and not (kinds & {*_EVENTS, "slight"} or kinds & set(_NAMES) & set(last.said))
        and not ("negative" in kinds and len(kinds) > 1)
    )


def _share(phrases: list[_Phrase]) -> None:
    """`MDM2 and CDK4 amplification`, and `no mutation in KRAS, NRAS or BRAF`."""
    shared, leading = {*_HEADINGS, "mutation", "slight"}, {}
    for phrase in phrases:
        first = phrase.genes[0].start if phrase.genes else 0
        leading = {} if phrase.new_clause else leading
        if phrase.genes and phrase.bare:
            phrase.borrow(leading)
        elif "negative" in leading and leading["negative"].value.lower().startswith("neg"):
            phrase.borrow({"negative": leading["negative"]})
        else:
            leading = {kind: word for kind, word in phrase.shared(shared).items() if word.start < first}
    for phrase, after in reversed(list(pairwise(phrases))):
        if (
            phrase.genes
            and phrase.bare
            and after.genes
            and not after.new_clause
            and not after.link.strip("/")
            and not after.shared({*_NAMES})
        ):
            phrase.borrow(after.shared(shared))


def _phrases(text: str) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    heading: dict[str, Word] = {}
    for line in map(plain, text.splitlines()):
        if line.startswith("#"):
            continue
        own = [_phrase(line, run) for run in _runs(line)]
        kinds = {kind for phrase in own for kind in phrase.said}
        waiting = bool(phrases and phrases[-1].genes and phrases[-1].bare and not line.endswith(":"))
        # `No fusions` is a result, and says nothing of the lines below it.
        result = "negative" in kinds and not re.search(r"(?i):$|negatives|negative for$", line)
        if (
            not any(it.genes for it in own)
            and kinds <= {*_HEADINGS, "mutation"}
            and not (result or (waiting and kinds))
        ):
            # A heading holds until the next. A blank line right under it does not end it.
            if line or (phrases and heading.items() <= phrases[-1].said.items()):
                heading = {kind: word for it in own for kind, word in it.shared(_HEADINGS).items()}
            continue
        first = len(phrases)
        for phrase in own:
            same_line = len(phrases) > first
            if not phrase.genes and phrases and _continues(phrases[-1], phrase, same_line=same_line):
                phrases[-1].text += f" {phrase.text}"
                phrases[-1].said = phrase.said | phrases[-1].said
            elif phrase.genes or phrase.said:
                last = phrases[-1] if same_line else phrase
                if (
                    not phrase.genes
                    and len(last.genes) == 1
                    and not phrase.shared({"negative", "unknown", "arm", MSI, TMB})
                ):
                    phrase.genes, phrase.text = last.genes, f"{last.genes[0].value} {phrase.text}"
                phrases.append(phrase)
        _share(phrases[first:])
        for phrase in phrases[first:]:
            unnamed = phrase.genes and not phrase.shared({*_NAMES, *_EVENTS})
            phrase.borrow({kind: word for kind, word in heading.items() if unnamed or kind not in _EVENTS})
    return phrases


def _number(text: str) -> float:
    found = re.search(r"\d+(?:[.,]\d+)?", text)
    return float(found[0].replace(",", ".")) if found else np.nan


def fraction(text: str) -> float:
    value = _number(text) / (100 if "%" in text or _number(text) > 1 else 1)
    return value if value <= 1 else np.nan


def _dna(text: str) -> str:
    name = re.sub(r"^C\.? ?| ", "", text.upper())
    return "c." + re.sub("DEL|INS|DUP", lambda word: word[0].lower(), name)


def change_name(gene: str, said: dict[str, str]) -> str:
    """What the words say of a mutation, as `interpret` takes it. Empty where they name none."""
    word = said.get("consequence", "").lower()
    consequence = next((name for start, name in _CONSEQUENCES.items() if re.match(start, word)), "")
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
    if "exon" in said:
        text = f"{said['exon'].lower()} {' '.join(said)}"
        kinds = {"skipping": word.startswith("skip"), "splice site": consequence == "splice"}
        kinds |= {"insertion": "ins" in text, "deletion": "del" in text, "mutation": True}
        return f"exon {_number(said['exon']):.0f} {next(kind for kind, meant in kinds.items() if meant)}"
    if "codon" in said:
        return f"codon {_number(said['codon']):.0f}"
    if DELETION in said and consequence not in ("frameshift", "inframe"):
        return ""
    return consequence or ("mutation" if "mutation" in said and not said.keys() & {*_EVENTS} else "")


def _usual(gene: str) -> tuple[str, ...]:
    hot = [it for it in variants_of(gene)[:2] if it.tumors >= 100]
    names = [mutation_name(gene, it.name and f"p.{it.name}", it.consequence) for it in hot]
    return tuple(dict.fromkeys([*names, *(f"{gene} {kind}" for kind in (MUTATION, *_EVENTS))]))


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


def _fault(phrase: _Phrase, said: dict[str, str]) -> tuple[str, tuple[str, ...]] | None:
    """Why the words make no alteration, and what to type instead."""
    text, gene = phrase.text, phrase.genes[0].value if phrase.genes else ""
    if "arm" in said and not gene:
        return "The loss or gain of a chromosome arm cannot be typed. Add the tumor's segment file.", ()
    if "stain" in said:
        return "This is not a result of sequencing, so the models cannot use it.", ()
    if word := said.get("unknown") or ("" if gene or said.keys() & {*_NAMES} else said.get("protein", "")):
        symbols = (
            []
            if gene and not phrase.link and phrase.said["unknown"].start > phrase.genes[0].end + 1
            else similar_symbols(word, cancer_genes())
        )
        spelled = similar_symbols(word, ["AMPLIFICATION", "DELETION", "FUSION", "MUTATION", "PROMOTER"])
        others = [it.lower() for it in spelled] or symbols
        what = "understood" if gene else "a known gene"
        return f"{word[:40]} is not {what}.", tuple(text.replace(word, other, 1) for other in others)
    if "locus" in said and not said.keys() & {*_NAMES, *_EVENTS} and len(phrase.genes) < 2:
        return "Type the gene and its change, or give positions in a file with their build.", ()
    if not gene:
        return "It names no gene.", tuple(f"{symbol} {text}" for symbol in _genes_with(said))
    if "slight" in said and not said.keys() & {*_NAMES}:
        meant = AMPLIFICATION if re.search("(?i)gain|amp", said["slight"]) else DELETION
        return "Only amplifications and deep deletions are used. If it is one, say so.", (f"{gene} {meant}",)
    if AMPLIFICATION in said and said.keys() & {"protein", "dna", DELETION, FUSION}:
        return "It holds two alterations. Give each its own line.", ()
    return None


def _item(phrase: _Phrase) -> Iterator[TypedItem]:
    said = {kind: word.value for kind, word in phrase.said.items()}
    genes, item = [word.value for word in phrase.genes], TypedItem(phrase.text)
    if MSI in said:
        status = "MSI-high" if re.search(r"(?i)(h|high|unstable)$", said[MSI]) else "MSS"
        status = "MSI-low" if re.search(r"(?i)(l|low)$", said[MSI]) else status
        yield replace(item, name=f"The lab's result: {status}", kind=MSI, change=status)
    elif TMB in said:
        value = _number(said[TMB])
        shown = said[TMB] if np.isnan(value) else f"{value:g} mutations per megabase"
        yield replace(item, name=f"The lab's result: {shown}", kind=TMB, change=str(value))
    elif "negative" in said and "unknown" not in said:
        yield replace(item, name="Not found, so not used", negative=True)
    elif fault := _fault(phrase, said):
        yield replace(
            item,
            problem=fault[0],
            suggestions=fault[1],
            gene="".join(genes[:1]) if said.keys() & _FINDINGS else "",
        )
    elif len(genes) > 1 and phrase.link == "/" and said.keys() & {AMPLIFICATION, DELETION, "mutation"}:
        for word in phrase.genes:
            yield from _item(_Phrase(" ".join([word.value, *said.values()]), [word], phrase.said))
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
            text, usual, kind=MUTATION, gene=gene, change=name, vaf=fraction(said.get("vaf", ""))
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
    return [item for phrase in _phrases(text) for item in _item(phrase)]
