"""Indels and doublets, one at a time: their repeats and their channels."""

from os.path import commonprefix

from genomil.genome import reverse_complement

FLANK = 5
"""Indel channels use this many flanking bases, which every source of flanks but vcf2maf has."""
_PYRIMIDINE = {"A": "T", "C": "C", "G": "C", "T": "T"}


def homology(five: str, allele: str, three: str) -> tuple[int, int]:
    """How far an inserted or deleted `allele` can slide to the left and to the right."""
    left = len(commonprefix([five[::-1], (five + allele)[::-1]]))
    return left, len(commonprefix([three, allele + three]))


def centered(five: str, allele: str, three: str) -> tuple[str, str, str]:
    """The same indel in the middle of its repeat, so that both strands see it alike."""
    left, right = homology(five, allele, three)
    start = len(five) + int((right - left) / 2)
    whole = five + allele + three
    return whole[:start], whole[start : start + len(allele)], whole[start + len(allele) :]


def change(ref: str, alt: str) -> str:
    """What an indel or longer substitution is, as far as that shows without flanks."""
    if not ref:
        return ""
    if "-" not in (ref, alt):
        if len(ref) == len(alt) == 2:
            return min(f"{ref}>{alt}", f"{reverse_complement(ref)}>{reverse_complement(alt)}")
        return "complex"
    kind, allele = ("del", ref) if alt == "-" else ("ins", alt)
    if len(allele) == 1:
        return f"{kind} {_PYRIMIDINE.get(allele, 'T')}"
    return f"{kind} {len(allele) if len(allele) < FLANK else '5+'}"


def context(five: str, ref: str, alt: str, three: str) -> str:
    """Its COSMIC channel, pooled where five flanking bases cannot tell channels apart; "" if they lack."""
    name = change(ref, alt)
    if "-" not in (ref, alt):
        return name if ">" in name else ""
    if min(len(five), len(three)) < FLANK:
        return ""
    allele = ref if alt == "-" else alt
    left, right = homology(five[-FLANK:], allele, three[:FLANK])
    if len(allele) == 1:
        return f"{name} beside {min(left + right, FLANK)}"
    if len(allele) <= left + right and len(allele) < FLANK:
        return f"{name} in a repeat"
    if alt == "-" and left + right:
        return f"{name} with microhomology {'1' if left + right == 1 else '2+'}"
    return name


def in_repeat(five: str, ref: str, alt: str, three: str) -> bool:
    """Whether an indel has a whole copy of itself beside it, and at least three bases of repeat."""
    allele = ref if alt == "-" else alt
    return "-" in (ref, alt) and sum(homology(five, allele, three)) >= max(3, len(allele))
