"""Mutation files in, one validated table out. docs/inputs.md describes the formats and the table."""

from genomil.mutations.annotation import annotate
from genomil.mutations.cohort import Cohort
from genomil.mutations.consequences import CONSEQUENCES
from genomil.mutations.fields import FIELDS, REQUIRED
from genomil.mutations.labels import label_classes, label_numbers, read_labels
from genomil.mutations.questions import BuildNeeded, ColumnsNeeded, TumorNeeded
from genomil.mutations.reading import read, read_in_parts
from genomil.mutations.relatives import shared_mutations
from genomil.mutations.sources import Source, Upload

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
    "annotate",
    "label_classes",
    "label_numbers",
    "read",
    "read_in_parts",
    "read_labels",
    "shared_mutations",
]
