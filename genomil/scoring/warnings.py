"""Which notes each tumor's answer comes with."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from genomil.core.notes import Note
from genomil.genome.tumor_types import TYPES
from genomil.io.verdicts import FAILED
from genomil.scoring.calls import Calls
from genomil.scoring.notes import ADULT, CAUTIONS, UNUSED, WITHHELD
from genomil.scoring.usage import Usage

_NAMED = 3


def _raised(flags: dict[str, np.ndarray], texts: dict[str, Note], tumors: int) -> list[list[Note]]:
    found: list[list[Note]] = [[] for _ in range(tumors)]
    for code in (code for code in texts if code in flags):
        for tumor in np.flatnonzero(flags[code]).tolist():
            found[tumor].append(texts[code])
    return found


def _counted(counts: Counter[str]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.most_common())


def _cause(account: Counter[str], unused: Counter[str]) -> str:
    """Why a tumor has nothing to score, from its files' account and the reasons of its alterations."""
    read, kept = account.pop("read", 0), account.pop("kept", 0)
    rows = f"all {read:,} rows" if read > 1 else "its one row"
    if unused:
        return f"none of its alterations can be used ({_counted(unused)})"
    if not account:
        return "no alteration is listed for it"
    if kept:
        # The account is the file's, so its numbers are other tumors' too.
        return f"none of its rows was kept (its file's were dropped for: {'; '.join(account)})"
    return (
        f"{rows} {FAILED}" if list(account) == [FAILED] else f"{rows} had to be dropped ({_counted(account)})"
    )


def withheld(calls: Calls, usage: Usage) -> list[list[Note]]:
    """For each tumor, why `calls` is not confident. Where `usage` shows nothing to score, its cause."""
    found, cohort = _raised(calls.withheld, WITHHELD, len(calls.tumors)), usage.cohort
    empty = calls.withheld["nothing_usable"] & usage.calls.withheld["nothing_usable"]
    if not empty.any():
        return found
    accounts: dict[str, Counter[str]] = defaultdict(Counter)
    for file, reason, rows in cohort.account.itertuples(index=False):
        accounts[file][reason] += rows
    unused: dict[int, Counter[str]] = defaultdict(Counter)
    for row in np.flatnonzero(empty[usage.tumor]):
        unused[usage.tumor[row]][UNUSED[usage.reasons[row]]] += 1
    for tumor in np.flatnonzero(empty).tolist():
        files = cohort.origins.at[cohort.samples[tumor], "files"]
        cause = _cause(sum((accounts[file] for file in files), Counter[str]()), unused[tumor])
        found[tumor][0] = Note(f"Nothing to score: {cause}.", "nothing_usable")
    return found


def cautions(usage: Usage, screened: pd.DataFrame, ages: pd.Series, unclear: list[Note]) -> list[list[Note]]:
    """For each tumor. `screened` is `screen().tumors`, and `unclear` are the sample table's notes."""
    calls, samples, unread = usage.calls, usage.cohort.samples, ~usage.scored
    model, reasons, owners = calls.model, usage.reasons[unread], usage.tumor[unread]

    def having(rows: np.ndarray) -> np.ndarray:
        return np.bincount(owners[rows], minlength=len(samples)) > 0

    uses_flanks = "no_flanks" in model.calibrations.get(calls.target.column, {})
    flags = {code: having(reasons == code) for code in ("inherited", "clustered", "blood")} | {
        "child": (ages.to_numpy() < ADULT) & any(name in TYPES for name in calls.names),
        "genome": (screened["assay"].to_numpy() == "genome") & model.recipe.cohort.coding_only,
        "tumor_only": screened["tumor_only"].to_numpy() & ~calls.withheld["untrained_tumor_only"],
        "formalin": screened["formalin"].to_numpy() & ~having(reasons == "formalin"),
        "formalin_set_aside": having(reasons == "formalin"),
        "events_unread": having(~usage.mutation[unread]) & all(bag.of_mutations for bag in model.recipe.bags),
        "flankless": np.array([name.startswith("no_") for name in calls.inputs]) & uses_flanks,
    }
    found = _raised({code: up & calls.assessed for code, up in flags.items()}, CAUTIONS, len(samples))
    places = {sample: place for place, sample in enumerate(samples)}
    for note in unclear:
        found[places[note.sample]].append(note)
    return found


def tally(table: pd.DataFrame) -> list[Note]:
    """The warnings in a table of predictions, each once, with how many tumors have it."""
    codes = table["warning_codes"].str.split(",").explode()
    known, found = WITHHELD | CAUTIONS, []
    for code, rows in codes.groupby(codes, sort=False).groups.items():
        if code in known and code != "nothing_usable":
            text = f"{len(rows):,} of {len(table):,} tumors: {known[code]}" if len(table) > 1 else known[code]
            found.append(Note(text, code, option=known[code].option))
        elif code:
            # These are worded for each tumor.
            found += [
                Note(f"{it.sample}: {it.warnings}", code) for it in table.loc[rows[:_NAMED]].itertuples()
            ]
            found += (
                [Note(f"And {len(rows) - _NAMED:,} more such tumors.", code)] if rows[_NAMED:].size else []
            )
    return found
