"""Which tumor each file of copy number or fusions belongs to."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.spelling import key
from genomil.io.event_rows import SEGMENTS, EventRows
from genomil.io.sources import stem
from genomil.mutations.patients import aliases, is_normal, same_samples
from genomil.mutations.sample_names import names_no_sample


class Tumor(NamedTuple):
    """`spelled` is its name in `file`, or empty where that names none."""

    name: str
    spelled: str
    file: str


def _starts(file: str) -> list[str]:
    """`p1_t.call.cns`, `p1_t.call`, `p1_t` and `p1`."""
    return [file, *reversed([file[: mark.start()] for mark in re.finditer(r"[._ -]", file)])]


def _short(file: str) -> str:
    return stem(file).split(".")[0] or file


def _mismatch(events: EventRows, names: list[str]) -> InputError:
    if names_no_sample(events.samples):
        return InputError(
            f"{events.file} names no sample, and could belong to any of {listing(names, 5)}. "
            f"Start its name with the tumor's ({names[0]}.{events.file}), or add a sample column."
        )
    theirs = {key(name) for name in events.samples}
    # The nearest spellings come first.
    names = sorted(names, key=lambda name: key(name) not in theirs)
    lone = len(names) == len(events.samples) == 1
    return InputError(
        f"{events.file} matches no sample: it has {listing(events.samples, 5)}, and the other files have "
        f"{listing(names, 5)}. Spell the names alike{', or join the files' if lone else ''}.",
        option="join" if lone else "",
    )


def _spare_aliquots(names: list[str], placed: set[str]) -> set[str]:
    """TCGA's files also hold the normals, and some tumors twice. These are no tumors of their own."""
    samples = {stem for name in placed for stem in aliases(name)[2:3]}
    return {name for name in names if is_normal(name) or samples.intersection(aliases(name)[2:3])}


class _Tumors:
    """One part's tumors, by their names and those of their files."""

    def __init__(self, tumors: list[Tumor]) -> None:
        self.by_name: dict[str, list[str]] = {}
        files: dict[str, list[str]] = {}
        for tumor in tumors:
            self.by_name.setdefault(tumor.spelled or tumor.name, []).append(tumor.name)
            files.setdefault(tumor.file, []).append(tumor.name)
        self._by_stem: dict[str, list[str]] = {}
        self._by_start: dict[str, list[str]] = {}
        for file, names in files.items():
            for index, starts in (self._by_stem, {stem(file), _short(file)}), (self._by_start, _starts(file)):
                for start in starts:
                    index.setdefault(start, []).extend(names)

    def of_file(self, file: str) -> list[str]:
        """One name must start with the whole of the other: `lung_1` and `lung_2` are not alike."""
        found = (self.by_name.get(start) or self._by_stem.get(start) for start in _starts(file))
        return next(filter(None, found), None) or self._by_start.get(_short(file), [])


class EventFiles:
    """Files with events alone, whose rows wait for the part of the reading that has their tumors."""

    def __init__(self, *, join: bool) -> None:
        self.join = join
        self.files: dict[str, EventRows] = {}
        self._placed: dict[str, set[str]] = {}
        self._seen: list[str] = []

    def take(self, tumors: list[Tumor], *, last: bool) -> list[EventRows]:
        """The rows of these tumors, under their final names. The last part also gets all the rest."""
        taken: list[EventRows] = []
        if not tumors and not self._seen:
            taken, tumors = self._found_tumors()
        self._seen += [tumor.name for tumor in tumors]
        lone = tumors[0] if last and len(self._seen) == 1 and tumors else None
        known, founders = _Tumors(tumors), {events.file for events in taken}
        for events in (events for file, events in self.files.items() if file not in founders):
            names, notes = self._match(events, known, lone)
            placed = self._placed.setdefault(events.file, set())
            placed.update(names)
            if last and (rest := [name for name in events.samples if name not in placed]):
                self._check_spelling(events, rest)
                spare = _spare_aliquots(rest, placed)
                rows = int(np.isin(events.samples, list(spare))[events.rows["sample"].to_numpy()].sum())
                events = replace(
                    events, skipped=events.skipped + Counter({"normal or further aliquot": rows})
                )
                if rest := [name for name in rest if name not in spare]:
                    names |= {name: name for name in rest}
                    notes.append(self._rest_note(events.file, rest))
            taken.append(self._rows(replace(events, notes=events.notes + notes), names, last=last))
        _check_one_profile(taken)
        return taken

    def _check_spelling(self, events: EventRows, rest: list[str]) -> None:
        """A tumor spelled two ways must not become two."""
        if not (placed := self._placed[events.file]):
            raise _mismatch(events, self._seen)
        others = {key(name): name for name in self._seen if name not in placed}
        for name in [name for name in rest if key(name) in others][:1]:
            raise InputError(
                f"{events.file} has the sample {name}, and the other files have {others[key(name)]}. "
                "Spell the names alike."
            )

    def _found_tumors(self) -> tuple[list[EventRows], list[Tumor]]:
        """With no file of mutations, the kind of file that has the most tumors names them."""
        sizes = Counter[tuple[str, ...]]()
        for events in self.files.values():
            sizes[events.assayed] += 2 * len(events.samples) - names_no_sample(events.samples)
        taken = []
        tumors: dict[str, Tumor] = {}
        for events in (it for it in self.files.values() if it.assayed == sizes.most_common(1)[0][0]):
            names, unnamed = self._own_names(events), names_no_sample(events.samples)
            taken.append(self._rows(events, names, last=True))
            tumors |= {name: Tumor(name, "" if unnamed else name, events.file) for name in names.values()}
        return taken, list(tumors.values())

    def _own_names(self, events: EventRows) -> dict[str, str]:
        if not names_no_sample(events.samples):
            return {name: name for name in events.samples}
        alike = [it for it in self.files.values() if it.assayed == events.assayed]
        if self.join:
            return {events.samples[0]: _short(alike[0].file)}
        shared = sum(_short(it.file) == _short(events.file) for it in alike) > 1
        return {events.samples[0]: events.file if shared else _short(events.file)}

    def _match(
        self, events: EventRows, known: _Tumors, lone: Tumor | None
    ) -> tuple[dict[str, str], list[Note]]:
        """The tumor of each of a file's samples that is in this part."""
        file, unnamed = events.file, names_no_sample(events.samples)
        found = {
            name: known.by_name[name] for name in events.samples if name in known.by_name and not unnamed
        }
        for name in [name for name, tumors in found.items() if len(tumors) > 1][:1]:
            raise InputError(
                f"{file} has the sample {name}, which could be any of {listing(found[name], 5)}. "
                "If these are parts of one tumor, join the files.",
                option="join",
            )
        placed, joined = self._placed.get(file, set()), {tumors[0] for tumors in found.values()}
        aliquots = same_samples(
            (name for name in events.samples if name not in found and name not in placed),
            (name for name, tumors in known.by_name.items() if len(tumors) == 1 and tumors[0] not in joined),
        )
        found |= {name: known.by_name[other] for name, other in aliquots.items()}
        if found or len(events.samples) != 1 or placed:
            return {name: tumors[0] for name, tumors in found.items()}, []
        tumors = []
        if lone and (unnamed or self.join or not lone.spelled):
            tumors = [lone.name]
        elif unnamed:
            tumors = known.of_file(file)
        if len(tumors) != 1:
            return {}, []
        whose = "" if unnamed else f" (sample {events.samples[0]})"
        note = Note(f"{file}{whose} is taken as part of {tumors[0]}.", "joined", file, tumors[0])
        return {events.samples[0]: tumors[0]}, [note]

    @staticmethod
    def _rest_note(file: str, rest: list[str]) -> Note:
        if len(rest) == 1:
            text = f"{rest[0]} is in {file} but has no mutations in any file: it is a tumor of its own."
            return Note(text, "events_only", file, rest[0])
        text = f"{len(rest):,} samples of {file} have no mutations in any file. Each is a tumor of its own."
        return Note(text, "events_only", file)

    @staticmethod
    def _rows(events: EventRows, names: dict[str, str], *, last: bool) -> EventRows:
        """What is left out, and the notes, count with the last part."""
        wanted = np.array([name in names for name in events.samples], bool)
        sample = events.rows["sample"].to_numpy()
        rows = events.rows.assign(sample=(wanted.cumsum() - 1)[sample])[wanted[sample]]
        events = replace(events, rows=rows, samples=[names[name] for name in events.samples if name in names])
        return (
            events
            if last
            else replace(events, skipped=Counter(), notes=[n for n in events.notes if n.sample])
        )


def _check_one_profile(files: list[EventRows]) -> None:
    sources: dict[str, str] = {}
    for events in files:
        for name in events.samples if SEGMENTS in events.assayed else ():
            if sources.setdefault(name, events.file) != events.file:
                raise InputError(
                    f"Both {sources[name]} and {events.file} would give {name} its segments. Give only one."
                )
