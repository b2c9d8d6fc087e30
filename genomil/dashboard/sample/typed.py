"""The box that takes typed or pasted alterations. Its text is opened as a `.txt` file would be."""

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import read_options, session, uploads
from genomil.dashboard.widgets import text
from genomil.io.typed import TypedItem, parse_typed
from genomil.mutations import Upload

_UNNAMED = "Typed case"
_MOST_LETTERS, _LISTED = 20_000, 40


def _held() -> Upload | None:
    """The typed case, while it is open."""
    file = st.session_state.get("typed")
    return file if file in uploads.held() else None


def _items(words: str) -> list[TypedItem]:
    return session.remember("typed items", words, lambda: parse_typed(words), keep=2)


def _open(words: str, name: str, *, same_case: bool) -> None:
    others = [file for file in uploads.held() if file != _held()]
    st.session_state["typed"] = file = Upload(name, words.encode())
    typed = [file] if words.strip() else []
    if same_case and (others or typed):
        uploads.revise_files([*others, *typed])
    else:
        uploads.open_files([*typed])


def _read(key: str) -> None:
    """Text that keeps half of the list corrects it. Any other is the next patient's, who starts afresh."""
    words, file = st.session_state.get(key, ""), _held()
    if file is None:
        if words.strip():
            _open(words, f"{_UNNAMED}.txt", same_case=False)
    elif words.encode() != file.data:
        before, after = ({item.text for item in _items(it)} for it in (file.data.decode(), words))
        same = 2 * len(before & after) >= len(before) or len(uploads.held()) > 1
        _open(words, file.name if same else f"{_UNNAMED}.txt", same_case=same)


def _add(key: str) -> None:
    if st.session_state.get(key, "").strip():
        _open(st.session_state[key], "Typed in.txt", same_case=True)
        st.session_state["answers"]["join"] = True


def _rename(file: Upload, key: str) -> None:
    name = st.session_state[key].strip().replace("/", "-").replace("\\", "-") or _UNNAMED
    _open(file.data.decode(), f"{name}.txt", same_case=True)


def _replace(file: Upload, place: int, replacement: str) -> None:
    lines = [item.text for item in _items(file.data.decode())]
    lines[place] = replacement
    _open("\n".join(filter(None, lines)), file.name, same_case=True)


def _as_understood(item: TypedItem) -> str:
    if not item.understood:
        return f":red[:material/help: {text(item.text[:80])}]"
    same = item.name.casefold() == item.text.casefold()
    return ":green[:material/check:] " + text(item.name if same else f"{item.text[:80]} → {item.name}")


def _key() -> str:
    return f"typed.{st.session_state.get('revision')}"


def box() -> None:
    file, key = _held(), _key()
    words = file.data.decode() if file else ""
    with st.container(gap="xsmall"):
        st.text_area(
            "Type the alterations",
            words,
            max_chars=_MOST_LETTERS,
            key=key,
            placeholder="KRAS G12D, TP53 R175H, CDKN2A deletion",
            help="Such as BRAF V600E, EGFR exon 19 deletion, TERT promoter, HER2 amp or EML4::ALK. "
            "Separate them by commas or lines, or paste them from the lab's report.",
            # Stray text in the box must not close an open file.
            on_change=_read if file or not uploads.held() else None,
            args=[key],
        )
        label = "Read as a new case" if uploads.held() and not file else "Read the list"
        st.button(label, key="typed.read", on_click=_read, args=[key], width="stretch")
        if file:
            st.markdown("  \n".join(map(_as_understood, _items(words)[:_LISTED])))
        if file and len(uploads.held()) == 1:
            name, key = file.name.removesuffix(".txt"), f"{key}.name"
            st.text_input("Name of the case", name, 80, key, on_change=_rename, args=[file, key])


def offer_adding(opened: uploads.Opened) -> None:
    """For what another test found in the one open tumor, such as a fusion."""
    if len(opened.samples) == 1 and not opened.simulated and not _held():
        st.button("Add to this tumor", on_click=_add, args=[_key()], width="stretch")


def ask(problem: InputError) -> None:
    """Name what was typed and not understood, and offer what it might be. Any other problem is a file's."""
    file = _held()
    items = _items(file.data.decode()) if file else []
    if not (unclear := [(place, item) for place, item in enumerate(items) if not item.understood]):
        read_options.ask(problem)
        return
    st.header("Not all of this is understood", anchor=False)
    st.caption("Choose what you meant, correct it in the box, or leave it out. Then the answer follows.")
    for place, item in unclear[:_LISTED]:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{text(item.text[:200])}**  \n{text(item.problem)}")
            with st.container(horizontal=True):
                for option in *item.suggestions, "":
                    st.button(
                        text(option) or "Leave it out",
                        key=f"typed.fix.{place}.{option}",
                        type="secondary" if option else "tertiary",
                        on_click=_replace,
                        args=[file, place, option],
                    )
