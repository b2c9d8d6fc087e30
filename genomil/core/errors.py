"""The errors that users are meant to see. They keep their details when pickled."""

from collections.abc import Sequence


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and how to mend it.

    The message suits a page as well as a command, so it names no flag. `option` is the Python keyword that
    answers it, which each interface points to in its own terms.
    """

    option = ""

    def __init__(self, message: str, *, option: str = "") -> None:
        super().__init__(message)
        self.option = option or self.option
        if self.option:
            self.add_note(f"See the option `{self.option}`.")


class ColumnsNeeded(InputError):
    """Answered by `columns`. `missing` are our fields, `found` the file's columns, `matched` the pairs."""

    option = "columns"

    def __init__(
        self,
        message: str,
        file: str = "",
        found: Sequence[str] = (),
        missing: Sequence[str] = (),
        matched: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.file, self.found, self.missing, self.matched = file, list(found), list(missing), matched or {}


class BuildNeeded(InputError):
    """Answered by `build`, with one of `choices`."""

    option = "build"

    def __init__(self, message: str, file: str = "", choices: Sequence[str] = ("GRCh37", "GRCh38")) -> None:
        super().__init__(message)
        self.file, self.choices = file, list(choices)


class TumorNeeded(InputError):
    """Answered by `tumor`, with one of `choices`."""

    option = "tumor"

    def __init__(self, message: str, file: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.file, self.choices = file, list(choices)


def listing(names: Sequence[object], most: int = 30) -> str:
    """Names for a message, which stays short however many or long they are."""
    shown = ", ".join(str(name)[:60] for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
