import pytest

from genomil.dashboard.widgets import text
from genomil.plots.theme import label


@pytest.mark.parametrize(
    ("words", "markdown"),
    [
        ("TCGA-49-6745 (lung), 50%", "TCGA-49-6745 (lung), 50%"),
        ("![a](b) *c* $d$ <e> &amp;", r"!\[a\](b) \*c\* \$d\$ \<e\> \&amp;"),
        ("1. a\n# b", r"1\. a \# b"),
        ("- a", r"\- a"),
        (":red[a] www.b c@d", ":\u2060red\\[a\\] www\u2060.b c@\u2060d"),
    ],
)
def test_markdown(words, markdown):
    assert text(words) == markdown


def test_plotly():
    assert label("<a href='x'>%{y} $z$") == "&lt;a href='x'&gt;%&#123;y} &#36;z&#36;"
