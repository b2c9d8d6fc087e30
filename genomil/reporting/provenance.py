"""What an answer rests on, in plain text: the files, what the user entered, and their edits."""

import re

from genomil.core.notes import Note
from genomil.genome.tumor_types import full_name
from genomil.scoring.edits import chosen
from genomil.scoring.explanation import Explanation

ROUTINE = frozenset({"flankless", "genome"})
"""Codes of notes on the kind of file, which caution against nothing."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def intake(explanation: Explanation) -> str:
    used, unused, screening = len(explanation.mutations), len(explanation.unused), explanation.screening
    share = f"{used:,} of {counted(used + unused, 'alteration')}" if unused else counted(used, "alteration")
    facts = [fact for fact in (screening["panel"], explanation.tumor.origins["build"].iloc[0]) if fact]
    # `reading` says in plain words whether the file has the bases around each mutation.
    kind = re.sub(r" with(out)? flanking bases( or annotation)?|^no mutations, with ", "", explanation.input)
    return f"{share} used, as {kind or 'nothing to score'}" + (f" ({', '.join(facts)})." if facts else ".")


def covariate(name: str, value: object) -> str:
    label = "microscope" if name == "histology" else name.replace("_", " ")
    return f"{label[0].upper()}{label[1:]}: {f'{value:.4g}' if isinstance(value, float) else value}"


def given(explanation: Explanation) -> list[str]:
    """What is known of the patient and the specimen."""
    known = dict(explanation.covariates)
    if explanation.options.panel is not None:
        known["assay"] = "gene panel" if explanation.options.panel else "exome or genome"
    if explanation.options.genes is not None:
        known["assay"] = explanation.screening["panel"]
    return [f"{covariate(name, value)}." for name, value in known.items()]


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
