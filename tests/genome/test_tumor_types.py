import pytest

from genomil.genome.tumor_types import FAMILIES, HISTOLOGIES, IMPOSSIBLE, TYPES, resolve


@pytest.mark.parametrize(
    ("word", "codes"),
    [
        (" luad", ["LUAD"]),
        ("Urothelial carcinoma", ["BLCA"]),
        ("Bladder urothelial carcinoma", ["BLCA"]),
        ("Papillary thyroid carcinoma", ["THCA"]),
        ("Kidney", ["KICH", "KIRC", "KIRP"]),
        ("melanocytic", ["SKCM", "UVM"]),
        ("squamous", ["ANSC", "CSCC", "HNSC", "LUSC"]),
        ("elbow", []),
    ],
)
def test_words_for_types(word, codes):
    assert resolve(word) == codes


def test_groups():
    assert sorted(code for codes in FAMILIES.values() for code in codes) == sorted(TYPES)
    assert IMPOSSIBLE == {"male": ["CESC", "OV", "UCEC"], "female": ["PRAD", "TGCT"]}
    assert HISTOLOGIES["squamous"] == ["ANSC", "CESC", "CSCC", "ESCA", "HNSC", "LUSC", "THYM"]
    assert not {"SKCM", "SARC", "DLBC", "GBM"} & set(HISTOLOGIES["carcinoma"])
    assert set().union(*HISTOLOGIES.values()) == set(TYPES)
