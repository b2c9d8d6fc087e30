"""One tumor's substitutions and indels, which some callers write to two files."""

import re

from genomil.io.sources import stem
from genomil.mutations.alleles import lengths
from genomil.mutations.cohort import Cohort


def look_like_one_tumor(cohort: Cohort) -> bool:
    """Whether its two tumors are likely one tumor's substitutions and indels, in two files to be joined.

    The files name no two samples. One has substitutions alone and the other indels alone, or
    the files' names differ only in saying so.
    """
    origins = cohort.origins[cohort.origins.has_mutations & ~cohort.origins.typed]
    if len(origins) != 2 or origins.file.nunique() != 2:
        return False
    names = {name.partition(" (")[0] for name, file in origins.file.items() if name not in (file, stem(file))}
    if len(names) > 1:
        return False
    indel = lengths(cohort.table.ref) != lengths(cohort.table.alt)
    kinds = [set(indel[(cohort.table["sample"] == name).to_numpy()].tolist()) for name in origins.index]
    bare = {re.sub(r"sn[vp]s?|indels?|muts?", "", file.casefold()) for file in origins.file}
    return len(bare) == 1 or kinds in ([{True}, {False}], [{False}, {True}])
