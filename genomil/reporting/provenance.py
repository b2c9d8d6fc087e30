"""What an answer rests on, in plain text: the files, what the user entered, and their edits."""

import re

from genomil.core.notes import Note
from genomil.genome.tumor_types import full_name
from genomil.scoring.edits import chosen
from genomil.scoring.explanation import Explanation

ROUTINE = frozenset({"flankless", "genome"})
"""Codes of notes on the kind of file, which caution against nothing."""
_CLINICAL = {
    "sex": "{}",
    "age": "aged {:.3g}",
    "biopsy_site": "biopsy site: {}",
    "histology": "{} under the microscope",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def kind_of_file(explanation: Explanation) -> str:
    """Less whether it has the bases around each mutation: `reading` says that in plain words."""
    return re.sub(r" with(out)? flanking bases( or annotation)?", "", explanation.input)


def intake(explanation: Explanation) -> str:
    used, unused, screening = len(explanation.mutations), len(explanation.unused), explanation.screening
    share = f"{used:,} of {counted(used + unused, 'alteration')}" if unused else counted(used, "alteration")
    facts = [fact for fact in (screening["panel"], explanation.tumor.origins["build"].iloc[0]) if fact]
    return f"{share} used, from {kind_of_file(explanation)}" + (f" ({', '.join(facts)})." if facts else ".")


def covariate(name: str, value: object) -> str:
    return _CLINICAL[name].format(value) if name in _CLINICAL else f"{name} {value}"


def given(explanation: Explanation) -> list[str]:
    """What is known of the patient and the specimen."""
    facts = [covariate(name, value) for name, value in explanation.covariates.items()]
    if explanation.options.panel is not None:
        facts.append("a gene panel" if explanation.options.panel else "an exome")
    return [f"Given: {'; '.join(facts)}."] if facts else []


def _put_back(explanation: Explanation) -> list[str]:
    both = (explanation.mutations, explanation.unused) if explanation.options.keep else ()
    return [name for rows in both for name in rows["name"].loc[chosen(rows, explanation.options.keep)]]


def edits(explanation: Explanation) -> list[str]:
    """All by which the user has changed the answer, each by name."""
    options, unused = explanation.options, explanation.unused
    named = {
        "Ruled out": [full_name(name) for name in options.rule_out],
        "Left out": unused["name"][unused["reason"] == "left_out"].tolist(),
        "Put back": _put_back(explanation),
    }
    lines = [f"{what}: {'; '.join(names)}." for what, names in named.items() if names]
    if options.min_vaf:
        low = counted((unused["reason"] == "low_fraction").sum(), "mutation")
        lines.append(f"Left out for an allele fraction under {100 * options.min_vaf:g}%: {low}.")
    return lines


def cautions(explanation: Explanation) -> list[Note]:
    """What to know before relying on the answer, beyond the first reason for withholding it."""
    notes = [*explanation.verdict.withheld[1:], *explanation.notes]
    if explanation.verdict.fold is not None:
        text = "This patient is in the training data. Only the part of the model that never saw them is used."
        notes.append(Note(text, "in_training"))
    return [note for note in notes if note.code not in ROUTINE]


def reading(explanation: Explanation) -> list[str]:
    """What became of the files' rows."""
    routine = [note for note in explanation.notes if note.code in ROUTINE]
    return [*explanation.tumor.summary(), *explanation.tumor.notes, *routine]


def versions(explanation: Explanation) -> list[str]:
    files = [f"SHA-256 of {file}: {digest}" for file, digest in explanation.tumor.digests.items()]
    models = {one.model: one.version for one in (explanation.verdict, explanation.msi)}
    return [*files, "Models: " + "; ".join(f"{name}, version {it}" for name, it in models.items())]
