"""Small files of copy number and fusions, and what was read from them."""

from genomil.mutations import Upload, alteration_names, annotate, read


def table(*rows, name="events.tsv"):
    """An upload from rows of space-parted cells, where `_` is an empty one and `~` a space."""
    cells = (["" if cell == "_" else cell.replace("~", " ") for cell in row.split()] for row in rows)
    return Upload(name, "".join("\t".join(row) + "\n" for row in cells).encode())


def typed(text, name="case.txt"):
    return Upload(name, text.encode())


def named(sources, **options):
    """Each alteration as `sample: name`, after a check that the account adds up."""
    cohort = annotate(read(sources, **options))
    rows = cohort.account.groupby("reason").rows.sum()
    assert 2 * rows["read"] == rows.sum()
    assert rows["kept"] == len(cohort.alterations)
    names = alteration_names(cohort.alterations)
    return [f"{sample}: {name}" for sample, name in zip(cohort.alterations["sample"], names, strict=True)]
