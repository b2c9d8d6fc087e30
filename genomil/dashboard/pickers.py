"""Choices that live in the page's address, so that a link reopens them. Never put a sample's name there."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard.catalog import Entry
from genomil.scoring.tumor_types import full_name

Option = TypeVar("Option")


def choice(
    label: str,
    options: Sequence[Option],
    parameter: str,
    *,
    default: Option | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **settings: Any,
) -> Option:
    """One of `options`, kept as `?parameter=str(option)`. A link's unknown value gives the default."""
    key = f"link.{parameter}"
    linked = [option for option in options if str(option) == st.query_params.get(parameter)]
    st.session_state[key] = linked[0] if linked else default if default in options else options[0]

    def to_link() -> None:
        st.query_params[parameter] = str(st.session_state[key])

    return widget(label, options=options, key=key, on_change=to_link, **settings)


def model(entries: Sequence[Entry], label: str = "Model", parameter: str = "model") -> Entry:
    """One of `catalog.models(...)`."""
    if not entries:
        raise InputError("There is no model for this page. Add or train one on the Models page.")
    by_name = {entry.name: entry for entry in entries}
    if st.query_params.get(parameter, entries[0].name) not in by_name:
        st.warning("The link's model is not here, so another is shown.", icon=":material/link_off:")
    return by_name[choice(label, list(by_name), parameter, format_func=lambda name: by_name[name].title)]


def fold(count: int, *, pooled: bool = True, label: str = "Fold") -> int | None:
    """A fold, counted from 0 here and from 1 for the user. None for all of them."""
    options = ["all"] * pooled + [str(number + 1) for number in range(count)]
    name = choice(label, options, "fold", format_func=lambda n: "All folds" if n == "all" else f"Fold {n}")
    return None if name == "all" else int(name) - 1


def tumor_class(
    classes: Sequence[str],
    label: str = "Class",
    parameter: str = "class",
    *,
    default: str | None = None,
) -> str:
    """A class by its code, shown in words."""
    return choice(label, list(classes), parameter, default=default, format_func=full_name)
