"""Choices that live in the page's address, so that a link reopens them. Never put a sample's name there."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard.catalog import Entry
from genomil.genome.tumor_types import full_name

Option = TypeVar("Option")


def _earlier(parameter: str) -> list[str]:
    """What this session chose, the latest first. Pages offer different models, so the last alone won't do."""
    return st.session_state.setdefault("chosen", {}).setdefault(parameter, [])


def choose(parameter: str, value: str) -> None:
    """Set a choice, as its control would."""
    st.query_params[parameter] = value
    _earlier(parameter)[:] = dict.fromkeys([value, *_earlier(parameter)])


def chosen(parameter: str, options: Sequence[Option], *, lasting: bool = True) -> Option | None:
    """The option that the link names, or else the one last chosen in this session, on any page."""
    by_name = {str(option): option for option in options}
    names = [st.query_params.get(parameter), *(_earlier(parameter) if lasting else ())]
    name = next((name for name in names if name in by_name), None)
    if name is None:
        return None
    if name == names[0] or parameter not in st.query_params:
        choose(parameter, name)
    return by_name[name]


def choice(
    label: str,
    options: Sequence[Option],
    parameter: str,
    *,
    default: Option | None = None,
    lasting: bool = False,
    widget: Callable[..., Any] = st.selectbox,
    **settings: Any,
) -> Option:
    """One of `options`, kept as `?parameter=str(option)`; if `lasting`, also across pages.

    A link's unknown value gives the default.
    """
    key, found = f"link.{parameter}", chosen(parameter, options, lasting=lasting)
    st.session_state[key] = found if found is not None else default if default in options else options[0]
    return widget(
        label,
        options=options,
        key=key,
        on_change=lambda: choose(parameter, str(st.session_state[key])),
        **settings,
    )


def several(
    label: str, options: Sequence[str], parameter: str, *, default: list[str], **settings: Any
) -> list[str]:
    """Some of `options`, kept as a repeated `?parameter=`."""
    key, linked = f"link.{parameter}", st.query_params.get_all(parameter)
    st.session_state[key] = (
        [name for name in dict.fromkeys(linked) if name in options][: settings.get("max_selections")]
        if linked
        else default
    )

    def to_link() -> None:
        st.query_params[parameter] = st.session_state[key] or [""]

    return st.multiselect(label, options, key=key, on_change=to_link, **settings)


def model(entries: Sequence[Entry], label: str = "Model", parameter: str = "model") -> Entry:
    """One of `catalog.models(...)`."""
    if not entries:
        raise InputError("There is no model for this page. Add or train one on the Models page.")
    by_name = {entry.name: entry for entry in entries}
    if st.query_params.get(parameter, entries[0].name) not in by_name:
        st.warning("The link's model is not here, so another is shown.", icon=":material/link_off:")
    return by_name[
        choice(label, list(by_name), parameter, lasting=True, format_func=lambda name: by_name[name].title)
    ]


def fold(count: int, *, pooled: bool = True, label: str = "Fold") -> int | None:
    """A fold, counted from 0 here and from 1 for the user. None for all of them."""
    options = [*(["all"] if pooled else []), *(str(number + 1) for number in range(count))]
    name = choice(
        label, options, "fold", lasting=True, format_func=lambda n: "All folds" if n == "all" else f"Fold {n}"
    )
    return None if name == "all" else int(name) - 1


def tumor_class(
    classes: Sequence[str],
    label: str = "Class",
    parameter: str = "class",
    *,
    default: str | None = None,
    lasting: bool = False,
) -> str:
    """A class by its code, shown in words."""
    return choice(label, list(classes), parameter, default=default, lasting=lasting, format_func=full_name)
