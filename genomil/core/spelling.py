"""Words compared as people write them."""

import re


def key(name: str) -> str:
    """A name or a word without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())
