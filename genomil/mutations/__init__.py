"""Mutation files in, one validated table out. docs/inputs.md describes the formats and the table."""

from genomil.core.errors import BuildNeeded, ColumnsNeeded, TumorNeeded
from genomil.io.consequences import CONSEQUENCES
from genomil.io.fields import FIELDS, REQUIRED
from genomil.io.labels import label_classes, label_numbers, read_labels
from genomil.io.sources import Source, Upload
from genomil.mutations.annotation import annotate
from genomil.mutations.cohort import Cohort
from genomil.mutations.genome_options import with_options
from genomil.mutations.naming import alteration_names, hotspots
from genomil.mutations.reading import read, read_in_parts
from genomil.mutations.relatedness import shared_mutations
from genomil.mutations.split_calls import look_like_one_tumor

__all__ = [
    "CONSEQUENCES",
    "FIELDS",
    "REQUIRED",
    "BuildNeeded",
    "Cohort",
    "ColumnsNeeded",
    "Source",
    "TumorNeeded",
    "Upload",
    "alteration_names",
    "annotate",
    "hotspots",
    "label_classes",
    "label_numbers",
    "look_like_one_tumor",
    "read",
    "read_in_parts",
    "read_labels",
    "shared_mutations",
    "with_options",
]
