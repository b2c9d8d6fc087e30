"""What annotators have added to a VCF's INFO: consequences, protein changes and population frequencies."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from genomil.io.consequences import worst_effects
from genomil.io.population import frequencies, highest_frequency, is_population_frequency
from genomil.io.strings import decimals, parts
from genomil.io.vcf.header import Header
from genomil.io.vcf.oncomine import functional_effects
from genomil.io.vcf.values import Values


def _population(info: Values, effects: pd.Series | None, layout: list[str]) -> Iterator[np.ndarray]:
    for name in info.keys.those(is_population_frequency):
        if name == "POPAF":  # Mutect2 writes the negative logarithm.
            yield 10 ** -info.own(name, lambda cells, _: decimals(cells)).clip(0)
        else:
            yield info.own(name, frequencies)
    places = [place for place, name in enumerate(layout) if name == "af" or is_population_frequency(name)]
    if effects is not None and places:
        part = parts(parts(effects, ",", 1)(np.where(info.alleles.count == 1, 0, -1)), "|")
        yield from (frequencies(part(place), info.alleles.files) for place in places)


def annotations(header: Header, info: Values) -> dict[str, pd.Series | np.ndarray]:
    name, layout = header.effects()
    effects, alleles = info.text(name) if name else None, info.alleles
    columns: dict[str, pd.Series | np.ndarray] = {
        "population_af": highest_frequency(_population(info, effects, layout), len(alleles.alt))
    }
    if effects is not None:
        columns |= worst_effects(effects, alleles.alt, alleles.count > 1, layout)
    elif "FUNC" in info.keys:
        columns |= functional_effects(info)
    return columns
