"""Gene panels: the known ones, and a user's own list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.paths import ASSETS
from genomil.core.spelling import key
from genomil.genome.models import genes
from genomil.genome.symbols import current_symbol

OWN = "your gene list"
MAX_LIST_BYTES = 20 * 2**20
_OTHER_NAMES = {
    "mskimpact": "IMPACT505",
    "impact": "IMPACT505",
    "trusightoncology500": "TSO500",
    "f1cdx": "FoundationOneCDx",
    "foundationonedx1": "FoundationOneCDx",
    "guardant360": "GUARDANT_73",
    "oncopanel": "DFCI-ONCOPANEL-3",
}
_HEADERS = {"gene", "genes", "symbol", "genesymbol", "genename", "hugosymbol", "name"}


@dataclass(frozen=True)
class Panel:
    name: str
    genes: frozenset[str]
    unknown: tuple[str, ...] = ()
    """Words of a user's list that name no protein-coding gene."""

    @cached_property
    def megabases(self) -> float:
        """The coding length of its genes, which is more than is read of a gene with only some exons."""
        return float(coding_lengths().reindex(list(self.genes)).sum()) / 1e6


@cache
def coding_lengths() -> pd.Series:
    return genes().set_index("gene").coding_length


@cache
def panels() -> dict[str, Panel]:
    """The known panels, by name."""
    lines = (ASSETS / "clinical" / "panels.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return {name: Panel(name, frozenset(symbols.split())) for name, symbols in rows}


@cache
def cancer_genes() -> frozenset[str]:
    """The genes of any known panel."""
    return frozenset().union(*(panel.genes for panel in panels().values()))


def known_panel(name: str) -> Panel | None:
    """The panel of this name, however it is spelled."""
    names = {key(known): known for known in panels()} | _OTHER_NAMES
    word = key(name)
    return panels().get(names.get(word) or names.get(word.removeprefix("msk"), ""))


def _symbol(word: str) -> str:
    symbol = current_symbol(word)
    return symbol if symbol in coding_lengths().index else ""


def _mostly_genes(cells: Iterable[str]) -> bool:
    words = [word for cell in cells for word in cell.split()[:1] if key(word) not in _HEADERS]
    return 2 * sum(bool(_symbol(word)) for word in words) > len(words)


def _words(text: str) -> list[str]:
    """The words of a list. Of a table, such as a BED file, those of the columns that hold genes."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    cells = pd.DataFrame([re.split(r"[\t,;]", line.replace('"', "")) for line in lines]).fillna("")
    if min(cells.shape) > 1:
        cells = cells[[column for column in cells if _mostly_genes(cells[column].unique())] or list(cells)]
    return [word for cell in pd.unique(cells.to_numpy().ravel()) for word in cell.split()]


def _file_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"There is no gene list {path}.", option="genes")
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(
            f"{path.name} is over {MAX_LIST_BYTES >> 20} MB: it is no gene list.", option="genes"
        )
    return path.read_text(encoding="utf-8-sig", errors="replace")


def panel_genes(given: Panel | str | Path | Iterable[str]) -> Panel:
    """The panel that a name, a file or a list of genes stands for.

    A string may be any of the three. A list is never opened, so pass a visitor's text in one.
    """
    if isinstance(given, Panel):
        return given
    if isinstance(given, str) and not known_panel(given) and re.fullmatch(r"[^\n,]{1,250}", given):
        given = Path(given) if Path(given).is_file() or re.search(r"\.\w+$", given) else given
    text = (
        _file_text(given)
        if isinstance(given, Path)
        else given
        if isinstance(given, str)
        else "\n".join(given)
    )
    if panel := known_panel(text):
        return panel
    symbols = {word: _symbol(word) for word in _words(text) if key(word) not in _HEADERS}
    unknown = tuple(word for word, symbol in symbols.items() if not symbol)
    if 2 * len(unknown) >= len(symbols):
        what = f"{listing(unknown, 5)}: no known panel or gene." if unknown else "The gene list is empty."
        raise InputError(f"{what} Give gene symbols, or one of {listing(list(panels()))}.", option="genes")
    return Panel(OWN, frozenset(filter(None, symbols.values())), unknown)
