"""The model card, for every kind of model: what it was trained on, how it did, and its limits."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import Field

from genomil.core.recipes import Section
from genomil.evaluation.metrics import MEASURES

Block: TypeAlias = str | list[str] | pd.DataFrame
"""A paragraph, a bulleted list or a table. All of it is plain text, never Markdown."""


class OutsideSet(Section):
    """Labelled tumors that training never sees. The card shows the finished model's results on them."""

    name: str
    mutations: list[str] = Field(min_length=1)
    """Files of any kind, joined by sample."""
    labels: str
    column: str | None = None
    """By default the one named like the first target."""
    only: dict[str, list[str]] = {}
    samples: str | None = None
    """A sample table, for results with the optional inputs."""
    build: str | None = None


def _text(words: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~#]|:(?! ))", r"\\\1", " ".join(str(words).split()))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.3f}"
    return f"{value:,}" if isinstance(value, int) else _text(value)


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return _text(block)
    if isinstance(block, list):
        return "\n".join(f"- {_text(item)}" for item in block)
    rows = [block.columns, ["---"] * block.shape[1], *block.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def measures_table(heading: str, rows: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """A row for each set of tumors, with those of `MEASURES` that it has."""
    table = pd.DataFrame(list(rows.values()), index=list(rows)).filter(MEASURES).rename(columns=MEASURES)
    return table.reset_index(names=heading)


def write_card(
    folder: Path, title: str, about: str, sections: Mapping[str, Iterable[Block]], metrics: Mapping[str, Any]
) -> None:
    """Write `card.md` and `metrics.json`. `sections` go by their headings; an empty one is left out."""
    parts = [f"# {_text(title)}", _text(about), "For research, not diagnosis."]
    for heading, blocks in sections.items():
        if written := [_markdown(block) for block in blocks if len(block)]:
            parts += [f"## {_text(heading)}", *written]
    (folder / "card.md").write_text("\n\n".join(filter(None, parts)) + "\n", encoding="utf-8")
    (folder / "metrics.json").write_text(json.dumps(metrics, indent=1), encoding="utf-8")
