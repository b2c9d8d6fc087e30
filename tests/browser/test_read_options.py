"""The questions that a file raises, and the way back from an answer."""

from playwright.sync_api import expect

from tests.browser.driver import NO_FIGURES, choose, upload

SITES = ["KRAS,12,25398284,C,T", "TP53,17,7577538,C,T", "PIK3CA,3,178936091,G,A", "APC,5,112175639,C,T"]


def sheet(name, header, rows):
    return name, "\n".join([header, *rows, ""]).encode()


def test_wrong_answers_can_be_mended_and_a_tumors_files_joined(visit):
    page = visit(NO_FIGURES)
    upload(page, sheet("lab.csv", "Gene,Chr,Pos,Was,Seen", SITES))
    for ref, alt, outcome in ("Seen: T, A", "Was", "are swapped"), ("Was", "Seen", "Your choice of columns"):
        choose(page, "Reference allele", ref)
        choose(page, "Tumor allele", alt)
        page.get_by_role("button", name="Read with these columns").click()
        expect(page.get_by_text(outcome)).to_be_visible()

    header = "Build,Gene,Chr,Pos,Ref,Alt"
    snvs = sheet("t.snv.csv", header, [f"GRCh38,{site}" for site in SITES])
    upload(page, snvs, sheet("t.indel.csv", header, ["GRCh37,APC,5,112175951,-,A"]))
    expect(page.get_by_role("button", name="It is GRCh")).to_have_text(["It is GRCh37"])
    upload(
        page,
        (snvs[0], snvs[1].replace(b"h38", b"h37")),
        sheet("t.indel.csv", header, ["37,APC,5,112175951,-,A"]),
    )
    page.get_by_role("button", name="Join them").click()
    expect(page.get_by_role("heading", name="t", exact=True)).to_be_visible()
