import numpy as np
import pandas as pd

from genomil.explain.cohort import by_gene, oncoplot


def test_the_oncoplot_has_every_tumor_and_the_commonest_gene_first():
    rows = [
        ("a", 1, "KRAS", "mutation", "KRAS G12D", 2.0),
        ("a", 2, "TP53", "mutation", "TP53 R175H", 0.25),
        ("a", 3, "TP53", "mutation", "TP53 R248Q", 0.25),
        ("c", 2, "TP53", "mutation", "TP53 R175H", -0.5),
        ("c", 4, "KRAS", "mutation", "KRAS G60=", 0.1),
        ("c", 5, "", "segment", "8q gain", 1.0),
        ("c", 6, "ERBB2", "amplification", "ERBB2 amplification", 1.0),
    ]
    evidence = pd.DataFrame(rows, columns=["sample", "start", "gene", "kind", "name", "evidence"])
    evidence = evidence.assign(chrom="1", ref="C", alt="T")
    mutations = evidence.assign(consequence=np.where(evidence["start"] == 4, "silent", "missense"))
    calls = pd.DataFrame({"sample": ["b", "c", "a"], "call": [None, "PAAD", "PAAD"]})
    table = oncoplot(by_gene(evidence, mutations), calls)
    assert table.columns.tolist() == ["c", "a", "b"]
    assert table.index.tolist() == ["TP53", "ERBB2 amplification", "KRAS"]
    np.testing.assert_array_equal(table, [[-0.5, 0.5, np.nan], [1, np.nan, np.nan], [np.nan, 2, np.nan]])
