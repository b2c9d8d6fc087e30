"""Odd and real files through the Sample and Cohort pages."""

import shutil
from contextlib import contextmanager

import pytest

from genomil import examples
from tests.browser import wire

SAMPLE_TABS = ["Why not another", "What if", "Is it typical", "MSI", "What was read", "Why this call"]
AMBIGUOUS = """##fileformat=VCFv4.2
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT	A	B
7	140453136	.	A	T	.	PASS	.	AD	30,20	28,22
"""


@contextmanager
def opened(server, file, address=""):
    with wire.session(server) as session:
        yield session.run(address).run(address, "Or a file on the server", file.name)
    file.unlink()


def headings(session):
    return [heading.body for heading in session.of("heading")]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pcgr_coad_grch37.vcf.gz", "MSI-high"),
        ("cbioportal_study_es_0.maf", "No confident call"),
        ("mutect2_paired.vcf.gz", "This file cannot be read"),
    ],
)
def test_real_files_draw_every_tab(server, data, name, words):
    with opened(server, shutil.copy(data / "files" / name, server.data_dir / name)) as session:
        assert words in headings(session)
        for tab in SAMPLE_TABS if "Tabs" in session.controls and "cannot" not in words else ():
            assert session.run("", "Tabs", tab).of("heading")


def test_a_tumor_with_nothing_left_draws_every_tab(server):
    header = "".join(examples.maf("glioma").read_text().splitlines(keepends=True)[:2])
    (file := server.data_dir / "empty.maf").write_text(
        header + "\tGRCh38\t1\t5000000\t5000000\tIGR\tA\tT\tS\t\t9\t9\t\n"
    )
    with opened(server, file) as session:
        for tab in SAMPLE_TABS:
            assert "No confident call" in headings(session.run("", "Tabs", tab))
        session.run("cohort")
        for tab in "Map", "Oncoplot", "Calls":
            assert session.run("cohort", "Tabs", tab).of("metric")[1].body == "0"


def test_the_page_asks_for_the_tumor_column_and_the_build(server):
    (file := server.data_dir / "pair.vcf").write_text(AMBIGUOUS.replace("140453136", "5000000"))
    with opened(server, file) as session:
        assert headings(session) == ["One question about your file"]
        assert headings(session.run("", "B is the tumor", True)) == ["One question about your file"]
        assert headings(session.run("", "It is GRCh37", True))[:2] == ["B", "No confident call"]
        assert any("on GRCh37" in text.body for text in session.of("markdown"))
