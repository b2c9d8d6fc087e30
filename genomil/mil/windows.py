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
    if window % 3:
        bases = np.pad(bases, [(0, 0)] * 3 + [(0, -window % 3)])
    first, second, third = bases.reshape(-1, 3).T
    codes = np.empty((size, 2, COMPONENTS * groups(window) + 2), np.uint8)
    codes[..., :-2] = ((first * 5 + second) * 5 + third).reshape(size, 2, COMPONENTS * groups(window))
    for side, sign in enumerate((1, -1)):
        codes[:, side, -2] = (strand == sign) + 2 * (strand == -sign).view(np.uint8)
        codes[:, side, -1] = (strand == sign) * (frame + 1)
    return codes
