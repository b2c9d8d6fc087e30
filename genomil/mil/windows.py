"""The sequence encoder's input: each mutation's bases, as read on both strands."""

import numpy as np

COMPONENTS = 4
"""The 5′ flank, the reference allele, the variant allele and the 3′ flank."""
TRIPLETS = np.stack(np.unravel_index(np.arange(125), (5, 5, 5)), axis=1)
"""`[125, 3]`: the bases that each code stands for. 1 to 4 are A, C, G and T; 0 is none."""


def groups(window: int) -> int:
    return -(-window // 3)


def pack_windows(bases: np.ndarray, strand: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """`[instances, 2, COMPONENTS × groups + 2]` codes, from `[instances, 2, COMPONENTS, window]` bases.

    Three bases make one code, so that a kernel is a few lookups. Then come the strand's role (1 coding,
    2 template, 0 unknown), from the gene's `strand` of 1, -1 or 0, and on the coding strand the place in
    the codon (1 to 3), from a `frame` of 0 to 2, or -1.
    """
    size, window = len(bases), bases.shape[-1]
    codes = np.zeros((size, 2, COMPONENTS, groups(window)), np.uint8)
    for place in range(window):
        codes[..., place // 3] += bases[..., place] * np.uint8(5 ** (2 - place % 3))
    roles = np.stack([strand % 3, -strand % 3], axis=1).astype(np.uint8)
    places = (roles == 1) * (frame + 1).astype(np.uint8)[:, None]
    flat = codes.reshape(size, 2, COMPONENTS * groups(window))
    return np.concatenate([flat, roles[..., None], places[..., None]], axis=2)
