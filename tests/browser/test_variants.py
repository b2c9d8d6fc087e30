import re
import shutil
import subprocess

from playwright.sync_api import expect

from genomil.caller import example, truth, vcf
from tests.browser.driver import choose, download, settle, upload

PAIR = example.files()


def summary():
    calls = vcf.read(example.FOLDER / "calls.vcf")[1]
    return f"{(calls['probability'] >= 0.5).sum()} somatic mutations called"


def as_human(path):
    """The calls, moved onto TP53."""
    text = path.read_text(encoding="utf-8").replace("ID=simulated,length=20000", "ID=chr17,length=83257441")
    return re.sub(r"(?m)^simulated\t(\d+)", lambda site: f"chr17\t{int(site[1]) + 7_665_000}", text).encode()


def source(page, name):
    page.get_by_text(name, exact=True).click()
    settle(page)


def type_position(page, text):
    box = page.get_by_role("textbox", name="Position")
    box.fill(text)
    box.press("Enter")


def test_the_example_explains_calls_and_other_positions(visit):
    page = visit("variants")
    expect(page.get_by_text("Simulated reads, not")).to_be_visible()
    expect(page.get_by_text("Somatic, with probability")).to_be_visible()
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(5)
    assert (
        download(page, page.get_by_role("button", name="VCF")) == (example.FOLDER / "calls.vcf").read_bytes()
    )
    type_position(page, "simulated:150")
    expect(page.get_by_text("usable reads differs from the reference here")).to_be_visible()
    type_position(page, "TP53")
    expect(page.get_by_text("Type a position as")).to_be_visible()

    calls, known = vcf.read(example.FOLDER / "calls.vcf")[1], truth.read_truth(example.FOLDER / "truth.vcf")
    page.get_by_role("tab", name="Accuracy").click()
    f1 = truth.accuracy(calls[calls["probability"] >= 0.5], known).loc["All", "f1"]
    expect(page.get_by_test_id("stMetric").filter(has_text="F1")).to_contain_text(f"{f1:.3f}")
    page.get_by_role("tab", name="Mean attention").click()
    expect(page.get_by_text("Across flank widths")).to_be_visible()


def test_uploads_give_the_examples_calls_and_stay_in_their_session(visit, program):
    page = visit("variants")
    source(page, "Upload small BAMs")
    for label, path in ("Tumor BAM", PAIR.tumor), ("Normal BAM", PAIR.normal), ("Reference", PAIR.reference):
        upload(page, path, label=label)
        expect(page.get_by_role("button", name=f"{label}:")).to_be_visible()
        settle(page)
    expect(page.get_by_text(summary())).to_be_visible()
    expect(page.get_by_text("Somatic, with probability")).to_be_visible()

    other = visit("variants")
    source(other, "Upload small BAMs")
    expect(other.get_by_text("They need no index")).to_be_visible()
    source(other, "Upload a pileup")
    upload(other, ("p.txt", b"not a pileup\n"), label="Pileup")
    expect(other.get_by_text("11 or 13")).to_be_visible()
    other.get_by_role("button", name="Pileup:").click()
    settle(other)
    command = [program("samtools"), "mpileup", "-B", "-s", "-f", PAIR.reference, PAIR.tumor, PAIR.normal]
    upload(other, ("p.txt", subprocess.run(command, capture_output=True, check=True).stdout), label="Pileup")
    expect(other.get_by_text(summary())).to_be_visible()
    expect(other.get_by_text("A pileup does not say")).to_be_visible()


def test_server_files_are_called_in_a_job_whose_result_opens_again(visit, server):
    shutil.copytree(example.FOLDER, server.data_dir / "pair", ignore=shutil.ignore_patterns("*.vcf"))
    page = visit("variants")
    source(page, "BAMs on the server")
    for label, path in ("Tumor", PAIR.tumor), ("Normal", PAIR.normal), ("Reference", PAIR.reference):
        choose(page, label, f"pair/{path.name}")
    page.get_by_role("button", name="Call mutations").click()
    expect(page.get_by_text(summary())).to_be_visible()

    other = visit("variants")
    source(other, "Result of genomil call")
    upload(other, *server.data_dir.glob("calls/*.vcf.gz"), label="VCF")
    expect(other.get_by_text(summary())).to_be_visible()
    other.get_by_role("tab", name="Accuracy").click()
    upload(other, example.FOLDER / "truth.vcf", label="Truth VCF")
    expect(other.get_by_text("Judged against truth.vcf")).to_be_visible()
    expect(other.get_by_test_id("stMetric")).to_have_count(3)

    other.get_by_role("tab", name="Sites").click()
    for label, path in ("Tumor", PAIR.normal), ("Normal", PAIR.tumor), ("Reference", PAIR.reference):
        choose(other, label, f"pair/{path.name}")
    expect(other.get_by_text("are not the tumor and the normal that were called")).to_be_visible()

    other.get_by_role("button", name="VCF: tumor").click()
    settle(other)
    upload(other, ("human.vcf", as_human(example.FOLDER / "calls.vcf")), label="VCF")
    other.get_by_role("tab", name="Accuracy").click()
    expect(other.get_by_text("Give the tumor's true mutations")).to_be_visible()
    other.get_by_role("tab", name="Sites").click()
    other.get_by_role("button", name="Open on the Sample page").click()
    expect(other.get_by_text("simulated_tumor").first).to_be_visible()
    expect(other).not_to_have_url(re.compile("variants"))
