import pytest

import genomil
from genomil import examples


@pytest.fixture(scope="session")
def cases():
    """The examples' explanations, in their order."""
    return list(genomil.score(examples.cohort(), samples=examples.known()).explanations())
