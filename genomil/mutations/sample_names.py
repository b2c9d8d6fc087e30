"""Which tumor each row belongs to, across files."""

from collections import Counter
from collections.abc import Collection, Sequence

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.io.sources import stem
from genomil.io.strings import BLANKS, shared_start

_PLACEHOLDERS = BLANKS | {"tumor", "tumour", "sample", "default"}


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        unique = name
        if seen[name] > 1:
            while (unique := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            taken.add(unique)
        result.append(unique)
    return result


def check_named(file: str, nameless: int) -> None:
    if nameless:
        raise InputError(f"{file} has no sample name in {nameless:,} of its rows. Give each row its own.")


def names_no_sample(names: Sequence[str]) -> bool:
    return len(names) == 1 and names[0].casefold() in _PLACEHOLDERS


def name_samples(
    files: dict[str, list[str]], taken: Collection[str], *, join: bool
) -> tuple[list[list[str]], list[Note]]:
    """The final name of each file's samples, and notes. Only `join` lets two files share one."""
    unnamed = {file for file, names in files.items() if names_no_sample(names)}
    if join and all(len(names) == 1 for names in files.values()):
        real = [names[0] for file, names in files.items() if file not in unnamed]
        stems = [stem(file) for file in files]
        shared = shared_start(*stems) if len(stems) > 1 else ""
        # `t1_snvs` and `t1_sv` share `t1`, not `t1_s`.
        shared = shared[: max(map(shared.rfind, "._- ")) + 1].strip("._- ") or shared
        name = real[0] if real else shared or stems[0]
        note = Note(f"{len(files)} files are joined as the one sample {name}.", "joined", sample=name)
        return [[name] for _ in files], [note] if len(files) > 1 else []
    own = [[stem(file)] if file in unnamed else names for file, names in files.items()]
    if join:
        note = Note("Samples of the same name are joined across files.", "joined")
        return own, [note] if len(files) > 1 else []
    times = Counter(name for names in own for name in names)
    times.update(name for name in list(times) if name in taken)
    apart = [
        name if times[name] == 1 else file if file in unnamed else f"{name} ({file})"
        for file, names in zip(files, own, strict=True)
        for name in names
    ]
    final = iter(numbered([*taken, *apart])[len(taken) :])
    repeated = [name for name, count in times.items() if count > 1]
    notes = [
        Note(
            f"Samples in different files share a name, such as {name}, and are kept apart. "
            "If they are parts of one tumor, join the files.",
            "kept_apart",
            option="join",
        )
        for name in repeated[:1]
    ]
    return [[next(final) for _ in names] for names in own], notes
