import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from genomil import InputError
from genomil.mutations import annotate, read

GENOMIL = Path(sys.executable).with_name("genomil")


@pytest.mark.parametrize(
    ("name", "rows", "kept", "samples", "build", "flank"),
    [
        ("gdc_aliquot_luad.maf", 130, 130, 1, "GRCh38", 5),
        ("tcga_laml_minimal.maf.gz", 2207, 2207, 193, "GRCh37", 0),
        ("cbioportal_study_es_0.maf", 36, 36, 21, "GRCh37", 0),
        ("vcf2maf_b38.maf", 25, 25, 1, "GRCh38", 1),
        ("funcotator_hg19.maf", 198, 198, 1, "GRCh37", 10),
        ("oncotator_pik3ca_indels.maf", 57, 57, 1, "GRCh37", 0),
        ("icgc_ssm_esca_cn.tsv.gz", 499, 72, 3, "GRCh37", 0),
        ("pcgr_coad_grch37.vcf.gz", 3317, 3315, 1, "GRCh37", 0),
        ("purple_sage.vcf.gz", 9, 9, 1, "GRCh37", 0),
    ],
)
def test_files_as_their_tools_wrote_them(name, rows, kept, samples, build, flank, data, account):
    cohort = annotate(read(data / "files" / name))
    assert (account(cohort)["read"], len(cohort.table), len(cohort.samples)) == (rows, kept, samples)
    assert set(cohort.origins.build) == {build}
    assert cohort.table.three.str.len().min() == flank
    assert not cohort.origins.germline.any()


@pytest.mark.parametrize(
    ("names", "kept"), [(["mutect2_paired"], 119), (["strelka2_snvs", "strelka2_indels"], 122)]
)
def test_a_toy_genome_reads_but_is_not_human(names, kept, data):
    cohort = read([data / "files" / f"{name}.vcf.gz" for name in names], join=True)
    assert (len(cohort.samples), cohort.table.vaf.count()) == (1, kept)
    with pytest.raises(InputError, match="not on the human genome"):
        annotate(cohort)


def test_a_germline_vcf_is_recognized(data):
    assert read(data / "reads/hg002_hiseqx/germline.bcftools.vcf.gz").origins.germline.all()


def test_translation_agrees_with_the_gdcs_annotation(data):
    frame = pd.read_csv(data / "files/gdc_aliquot_luad.maf", sep="\t", comment="#")
    full = annotate(read(frame)).table
    needed = ["Chromosome", "Start_Position", "Reference_Allele", "Tumor_Seq_Allele2", "CONTEXT"]
    bare = annotate(read(frame[needed])).table
    pd.testing.assert_frame_equal(bare[["gene", "codon", "bin"]], full[["gene", "codon", "bin"]])
    assert (bare.consequence == full.consequence).mean() > 0.97
    assert (bare.protein_change == full.protein_change).mean() > 0.8


def test_the_command(tmp_path, maf):
    path = tmp_path / "a.maf"
    path.write_bytes(maf("=s chr1 10 CA C", "=s GL000212.1 10 A C", header="Sample Chr Locus Ref Alt").data)
    command = [sys.executable, "-X", "importtime", GENOMIL, "read", path]
    done = subprocess.run([*command, "--column", "start=Locus"], capture_output=True, text=True, check=True)
    assert [line.split("\t")[:5] for line in done.stdout.splitlines()] == [
        ["sample", "chrom", "start", "ref", "alt"],
        ["'=s", "1", "11", "A", "-"],
    ]
    assert "a.maf: 2 rows read, 1 kept, 1 dropped (alternate contig: 1)" in done.stderr
    assert "tensorflow" not in done.stderr
    refused = subprocess.run(command[3:], capture_output=True, text=True)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith("genomil: a.maf has no column for: position.")
