"""Typed lines as phrases: the words of one alteration each, with those that a list or a heading shares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from genomil.genome.variant_names import short_change, variants_of
from genomil.io.event_rows import AMPLIFICATION, DELETION, FUSION
from genomil.io.hgvs import one_letter
from genomil.io.typed_words import MSI, TMB, Word, plain, words

EVENTS = AMPLIFICATION, DELETION, FUSION
NAMES = "protein", "dna", "exon", "codon"
FINDINGS = {*EVENTS, *NAMES, "insertion", "consequence", "mutation", "slight", "negative"}
_BEFORE_GENES = "no", "without", "negative for"
_LONE_DENIAL = re.compile(r"(?i)(not (detected|identified|found|present)|negative|wild[- ]?type|absent)\.?")
_MOST_WORDS = 60
_HEADINGS = {*EVENTS, "negative", "germline"}


@dataclass
class Phrase:
    """The words of one item. `said` has the first word of each kind."""

    text: str
    genes: list[Word] = field(default_factory=list)
    said: dict[str, Word] = field(default_factory=dict)
    link: str = ""
    new_clause: bool = False
    opens_list: bool = False
    unattached: bool = False

    @property
    def bare(self) -> bool:
        return not (
            FINDINGS & set(self.said) or self.shared({"unknown", "positive", "stain"}) or len(self.genes) > 1
        )

    def shared(self, kinds: set[str]) -> dict[str, Word]:
        return {kind: word for kind, word in self.said.items() if kind in kinds}

    def borrow(self, said: dict[str, Word]) -> None:
        missing = {kind: word for kind, word in said.items() if kind not in self.said}
        self.text = " ".join([self.text, *(word.value for word in missing.values())])
        self.said |= missing


def _one_alteration(said: list[Word]) -> bool:
    """`E746_A750del, exon 19 deletion` names one twice, and `ex19del, T790M` names two."""
    changes = {re.sub(r"\d+", "", short_change(one_letter(it.value))) for it in said if it.kind == "protein"}
    bases = [it for it in said if it.kind == "dna"]
    others = " ".join(it.value if it.kind in ("exon", "consequence") else it.kind for it in said).lower()
    substitution = any(re.fullmatch(r"[A-Z][A-Z*]", name) for name in changes)
    return (
        len(changes) < 2
        and len(bases) < 2
        and not (substitution and re.search("del|ins|amp|fusion|skip", others))
    )


def _starts_another(run: list[Word], word: Word, *, last: bool) -> bool:
    genes = [it.value for it in run if it.kind == "gene"]
    if word.kind == "gene":
        linked = len(run) > 1 and run[-1].kind == "link" and run[-2].kind == "gene"
        remark = word.bracketed and not variants_of(word.value)
        return bool(genes) and not linked and not remark and genes[-1] != word.value
    if (
        word.kind == "protein"
        and not word.bracketed
        and any(it.kind == "protein" and not it.bracketed for it in run)
    ):
        return one_letter(word.value) not in [one_letter(it.value) for it in run if it.kind == "protein"]
    # `MSI-high not detected` and `not MSI-high` deny it, where `MSS no fusions` does not.
    pair = sorted([*run, word], key=lambda it: it.kind == "negative")
    if len(pair) == 2 and pair[0].kind in (MSI, TMB) and pair[1].kind == "negative":
        return word.value.lower() in _BEFORE_GENES and not last
    alone = any(it.kind in (MSI, TMB) for it in (word, *run[:2]))
    return alone or word.value.lower() in _BEFORE_GENES or not _one_alteration([*run, word])


def _runs(line: str) -> Iterator[list[Word]]:
    """The words between separators, parted again where another gene or change starts."""
    run: list[Word] = []
    for word in words(line):
        ends = word.kind == "separator" or len(run) == _MOST_WORDS
        if run and (ends or _starts_another(run, word, last=word.end == len(line))):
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


def _phrase(line: str, run: list[Word]) -> Phrase:
    text = line[run[0].start : run[-1].end]
    phrase = Phrase(text + ")" if text.count("(") > text.count(")") else text)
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
    lead = line[run[0].start : phrase.genes[0].start] if phrase.genes else ""
    phrase.opens_list = ":" in lead or "negative for" in lead.lower()
    return phrase


def _continues(last: Phrase, phrase: Phrase, *, same_line: bool) -> bool:
    """Whether words with no gene only say more of the item before them."""
    kinds = set(phrase.said)
    if phrase.genes or not last.genes or kinds & {MSI, TMB, "unknown", "arm"}:
        return False
    if last.bare or not kinds - {"vaf", "number"}:
        return True
    described = "exon" in kinds and "protein" in last.said
    another = kinds & set(NAMES) & set(last.said) or (kinds & {*EVENTS, "slight"} and not described)
    denies_another = "negative" in kinds and len(kinds) > 1
    return (
        same_line
        and not another
        and not denies_another
        and _one_alteration([*last.said.values(), *phrase.said.values()])
    )


def _share(phrases: list[Phrase]) -> None:
    """`MDM2 and CDK4 amplification`, and `no mutation in KRAS, NRAS or BRAF`."""
    shared = {*_HEADINGS, "mutation", "slight"}
    leading: dict[str, Word] = {}
    for_all: dict[str, Word] = {}
    for phrase in phrases:
        first = phrase.genes[0].start if phrase.genes else 0
        own = {kind: word for kind, word in phrase.shared(shared).items() if word.start < first}
        if own or phrase.new_clause or phrase.opens_list:
            leading = own
            for_all = {
                kind: word
                for kind, word in own.items()
                if phrase.opens_list and kind in ("negative", "germline")
            }
        elif not phrase.bare:
            leading = for_all
        phrase.borrow(leading if phrase.genes else {})
    for phrase, after in reversed(list(pairwise(phrases))):
        plain_list = after.genes and not (after.new_clause or after.link.strip("/") or after.shared({*NAMES}))
        if phrase.genes and phrase.bare and plain_list:
            phrase.borrow(after.shared(shared))


def _is_heading(line: str, own: list[Phrase], phrases: list[Phrase]) -> bool:
    kinds = {kind for phrase in own for kind in phrase.said}
    answers_gene = bool(
        kinds and phrases and phrases[-1].genes and phrases[-1].bare and not line.endswith(":")
    )
    # `No fusions` is a result, and says nothing of the lines below it.
    result = "negative" in kinds and not re.search(r"(?i):$|negatives|negative for$", line)
    return (
        not any(it.genes for it in own)
        and kinds <= {*_HEADINGS, "mutation", "positive"}
        and not result
        and not answers_gene
    )


def _add_line(phrases: list[Phrase], own: list[Phrase]) -> list[Phrase]:
    """The phrases that the line adds. `TP53 R175H, R273C` has two changes of one gene."""
    first = len(phrases)
    for phrase in own:
        same_line = len(phrases) > first
        if phrases and _continues(phrases[-1], phrase, same_line=same_line):
            phrases[-1].text += f" {phrase.text}"
            phrases[-1].said = phrase.said | phrases[-1].said
        elif phrase.genes or phrase.said:
            genes = phrases[-1].genes if same_line else []
            if (
                not phrase.genes
                and len(genes) == 1
                and not phrase.shared({"negative", "unknown", "arm", MSI, TMB})
            ):
                phrase.genes, phrase.text = genes, f"{genes[0].value} {phrase.text}"
            phrases.append(phrase)
    return phrases[first:]


def split_phrases(text: str) -> list[Phrase]:
    phrases: list[Phrase] = []
    heading: dict[str, Word] = {}
    above = ""
    for line in map(plain, text.splitlines()):
        if line.startswith("#"):
            continue
        own = [_phrase(line, run) for run in _runs(line)]
        if _is_heading(line, own, phrases):
            # A heading holds until the next. A blank line right under it does not end it.
            if line or (phrases and heading.items() <= phrases[-1].said.items()):
                heading = {kind: word for it in own for kind, word in it.shared(_HEADINGS).items()}
            above = line or above
            continue
        _share(added := _add_line(phrases, own))
        # Under a heading, a lone `Not detected` answers it. Elsewhere it may be a heading itself.
        if added and _LONE_DENIAL.fullmatch(line):
            added[0].text, added[0].unattached = f"{above} {line}".strip(), not above
        above = ""
        for phrase in added:
            unnamed = phrase.genes and phrase.bare
            phrase.borrow({kind: word for kind, word in heading.items() if unnamed or kind not in EVENTS})
    return phrases
