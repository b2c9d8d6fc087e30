"""What the user should know about a result, as data that each interface can pick from and word."""

from typing import Self


class Note(str):
    """A sentence that names no flag or control, with what it is about.

    code: a stable word for pipelines, such as `few_mutations`.
    file, sample: the one that it concerns; empty where it concerns them all.
    option: the Python keyword that would change it, if any.
    """

    code: str
    file: str
    sample: str
    option: str

    def __new__(cls, text: str, code: str, file: str = "", sample: str = "", option: str = "") -> Self:
        note = super().__new__(cls, text)
        note.code, note.file, note.sample, note.option = code, file, sample, option
        return note

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.code


def percent(share: float) -> str:
    """Never 0% or 100%: no model is that sure."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
