"""What is said about a tumor's answer, by code. docs/usage.md lists the codes."""

from genomil.core.notes import Note
from genomil.mutations.screening import REASONS

ADULT = 18


def _notes(**texts: str | tuple[str, str]) -> dict[str, Note]:
    pairs = {code: (text, "") if isinstance(text, str) else text for code, text in texts.items()}
    return {code: Note(text, code, option=option) for code, (text, option) in pairs.items()}


WITHHELD = _notes(
    nothing_usable="There is no mutation that this model can read.",
    unfiltered="These are a caller's raw calls, most of which are errors. Run its filtering step first, "
    "such as FilterMutectCalls after Mutect2.",
    germline="These look like inherited (germline) variants, not a tumor's somatic mutations.",
    untrained_tumor_only="There was no matched normal, so inherited variants are likely mixed in, and this "
    "model was not trained on such files.",
    mostly_indels="Most mutations are indels: they are artifacts, or the substitutions are missing.",
    few="There are too few usable alterations to go on.",
    no_flanks=("This model needs the bases around each mutation, and the file has none.", "reference"),
    no_indels="This model depends on indels, and the file's pipeline seems to have left them out.",
    untrained_panel="This looks like a gene panel, and the model was not trained on panels.",
    untrained_typed="These variants have no positions or bases, which this model depends on.",
    other_histology=("None of the model's remaining types has this histology.", "histology"),
    rests_on_formalin="The call does not hold without the low-fraction C>T changes that formalin causes.",
    ruled_in="The alterations alone put another type first: this one leads only with what you ruled out or "
    "entered.",
    raised="It leads in any case, but is likely enough for a call only with what you ruled out or entered.",
)
"""Why an answer is not confident, whatever its probability. The root causes come first."""

CAUTIONS = _notes(
    child=f"The patient is under {ADULT}. The model learned almost only from adults, and lacks most "
    "childhood tumors.",
    genome="This looks like a whole genome. Only its coding positions and the TERT promoter are used.",
    tumor_only="There was no matched normal, so some of the scored variants may be inherited.",
    inherited=("Variants that look inherited were set aside.", "keep"),
    formalin="Many mutations are C>T at a low allele fraction, as formalin fixation causes.",
    formalin_set_aside=("C>T changes at a low allele fraction were set aside as formalin damage.", "keep"),
    clustered=("Many changes clustered in one gene count as one event.", "keep"),
    blood=("A mutation that may come from the blood (clonal hematopoiesis) was set aside.", "keep"),
    events_unread="This model reads mutations alone, so the copy number and fusions are not used.",
    flankless=(
        "The file lacks the bases around each mutation, which a reference genome would add.",
        "reference",
    ),
)
"""What else to know. None of these withholds confidence."""

UNUSED = {
    "left_out": "left out by you",
    "low_fraction": "below the lowest allele fraction",
    **REASONS,
    "noncoding": "outside coding sequence",
    "no_flanks": "given without the bases around it",
    "silent": "silent",
    "other_gene": "not among the panel genes that the model reads",
    "unchanged": "too slight a change, or on a sex chromosome",
    "not_read": "not read by this model",
}
"""Why an alteration was not scored."""
