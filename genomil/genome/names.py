"""One name for each chromosome and each build, whatever a file calls them."""

import re
import unicodedata

BUILDS = ("GRCh37", "GRCh38")
CHROMOSOMES = (*(str(number) for number in range(1, 23)), "X", "Y", "MT")

_CHROMOSOMES = {name: name for name in CHROMOSOMES} | {
    "23": "X",
    "24": "Y",
    "25": "MT",
    "M": "MT",
    "012920": "MT",
}
_BUILDS = {
    "GRCh37": re.compile(
        r"grch[ _-]?37|hg[ _-]?19|hs37|g1k_v37|assembly19|\bb37(?![a-z0-9])|^(ncbi|build)?[ _-]*37(\.\d+)?$"
    ),
    "GRCh38": re.compile(
        r"grch[ _-]?38|hg[ _-]?38|hs38|assembly38|\bb38(?![a-z0-9])|^(ncbi|build)?[ _-]*38(\.\d+)?$"
    ),
}


_OTHER_GENOMES = re.compile(
    r"(?<![a-z0-9])(mm(?:[89]|10|39)|grc[mzr]\d+|ncbim37|m?ratbn7|rn[4-7]|rnor|canfam\d|danrer\d+|galgal\d|"
    r"susscr\d+|sscrofa|bostau\d|rhemac\d+|mmul|felcat\d|dm[36]|bdgp\d|ce1[01]|wbcel\d+|saccer\d|"
    r"mus[ _]musculus|rattus|canis|danio|gallus|sus[ _]scrofa|bos[ _]taurus|macaca|drosophila|mouse|"
    r"hg1[678]|ncbi3[56]|assembly18|chm13(?:v[\d.]*\d)?)(?![a-z0-9])",
    re.IGNORECASE,
)


def chromosome_name(text: str) -> str:
    """`chr7`, `07` and `NC_000007.13` are `7`; an alternate contig is the empty string."""
    text = unicodedata.normalize("NFKC", text).strip().upper()
    # A spreadsheet may show 12 as 1.20E+01.
    if re.fullmatch(r"\d(\.\d+)?E\+0?[01]", text):
        text = f"{float(text):g}"
    match = re.fullmatch(r"NC_(?:0000+)?(\d+)(?:\.\d+)?", text) or re.fullmatch(
        r"(?:CHR(?:OM(?:OSOME)?)?[ _]?)?0?(\w+)(?:\.0+)?", text
    )
    return _CHROMOSOMES.get(match[1], "") if match else ""


def build_name(text: str) -> str:
    """The build that a word or a path names, or the empty string if it names neither or both."""
    named = [build for build, pattern in _BUILDS.items() if pattern.search(text.strip().lower())]
    return named[0] if len(named) == 1 else ""


def other_genome(text: str) -> str:
    """The species or the other human assembly that a word or a path names, if any."""
    match = _OTHER_GENOMES.search(text)
    return match[0] if match else ""
