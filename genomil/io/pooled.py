"""The rows of several files in one table, for the few rules that weigh a file's rows together."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Self, TypeVar

import numpy as np

Answer = TypeVar("Answer", bound=Hashable)


class Uneven(Exception):
    """The files cannot be read as one. Those of one of the `kinds`, which has an entry for each, may be."""

    def __init__(self, kinds: Sequence[Hashable]) -> None:
        self.kinds = kinds


def agreed(answers: Sequence[Answer]) -> Answer:
    """The answer that every file gives. One file alone is never `Uneven`."""
    if len(set(answers)) > 1:
        raise Uneven(answers)
    return answers[0]


class FileRows:
    """`spans` has each file's run of rows."""

    def __init__(self, sizes: Iterable[int]) -> None:
        self.spans = [slice(*pair) for pair in pairwise(accumulate(sizes, initial=0))]

    def any(self, marks: np.ndarray) -> bool:
        """Whether each file has a marked row."""
        return agreed([bool(marks[span].any()) for span in self.spans])

    def set_apart(self, marks: np.ndarray) -> None:
        """Of several files, one with a marked row must be read alone."""
        if len(self.spans) > 1 and marks.any():
            raise Uneven([number if marks[span].any() else None for number, span in enumerate(self.spans)])

    def repeated(self, times: np.ndarray) -> Self:
        """For a table in which each row has become so many."""
        return type(self)(int(times[span].sum()) for span in self.spans)

    def distinct(self, codes: np.ndarray) -> list[list[int]]:
        """The codes that each file has."""
        return [np.flatnonzero(np.bincount(codes[span])).tolist() for span in self.spans]
