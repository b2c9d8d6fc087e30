"""Training batches: stratified, with each bag sampled afresh, in one shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from genomil.mil.bags import Bags, Blocks, Samples, gather
from genomil.mil.settings import Bag, Fit


@dataclass(frozen=True)
class Augmentation:
    """The training samples as another lab might have reported them, shown in a `share` of the draws."""

    share: float | np.ndarray
    """For all samples, or for each."""
    factors: dict[int, np.ndarray] = field(default_factory=dict)
    """For a bag's number: what each instance's count is multiplied by. False leaves it out."""
    inputs: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)
    """For a bag's and a feature's number: the values that replace the usual ones."""
    covariates: dict[int, np.ndarray] = field(default_factory=dict)
    """For a sample-level input's number: each sample's value."""
    spans: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    """For a bag's number: where each sample's instances start and stop."""
    growth: tuple[float, float] = 1, 1
    """The range of a random factor on the whole tumor's burden."""
    powers: dict[int, np.ndarray] = field(default_factory=dict)
    """For a bag's number: each instance's count grows by that factor to this power."""

    def select(self, samples: np.ndarray) -> Self:
        return replace(
            self,
            share=np.asarray(self.share)[samples],
            covariates={place: values[samples] for place, values in self.covariates.items()},
            spans={which: (starts[samples], stops[samples]) for which, (starts, stops) in self.spans.items()},
        )


@dataclass(frozen=True)
class Loan:
    """In a `share` of its draws, a sample has some bags and sample-level inputs of one of its `donors`."""

    share: np.ndarray
    donors: np.ndarray
    """`[samples, choices]`"""
    bags: list[int]
    columns: list[int]

    def select(self, samples: np.ndarray) -> Self:
        """For these samples, in rising order, which must include their donors."""
        return replace(self, share=self.share[samples], donors=np.searchsorted(samples, self.donors[samples]))


@dataclass(frozen=True)
class Offsets:
    """What the inputs that a draw shows say of its labels. It is added to the logits in training alone."""

    has: np.ndarray
    """`[samples, inputs]`"""
    hides: np.ndarray
    """`[habits, inputs]`: whether each habit takes each input away."""
    weights: np.ndarray
    """`[inputs + 1, outputs]`, with the bias last."""

    def shown(self, samples: np.ndarray, habits: np.ndarray) -> np.ndarray:
        """`[draws, inputs]`, from which `[draws, habits]` are on."""
        return self.has[samples] & ~(habits @ self.hides)

    def __call__(self, samples: np.ndarray, habits: np.ndarray) -> np.ndarray:
        return (self.shown(samples, habits) @ self.weights[:-1] + self.weights[-1]).astype(np.float32)


def habits_on(habits: list[Augmentation], samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`[draws, habits]`, at random."""
    shares = [np.take(habit.share, samples, mode="clip") for habit in habits]
    return rng.random((len(samples), len(habits))) < np.reshape(shares, (len(habits), len(samples))).T


def stratified(strata: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless batches that mirror the strata's shares. Each pass shows every sample once."""
    queue = np.empty(0, np.intp)
    _, codes, counts = np.unique(strata, return_inverse=True, return_counts=True)
    while True:
        while len(queue) < size:
            order = np.lexsort((rng.random(len(codes)), codes))
            rank = np.arange(len(codes)) - (np.cumsum(counts) - counts)[codes[order]]
            # Spread each stratum evenly over the pass.
            place = (rank + rng.random(len(counts))[codes[order]]) / counts[codes[order]]
            queue = np.concatenate([queue, order[np.argsort(place)]])
        yield queue[:size]
        queue = queue[size:]


@dataclass
class Sampler:
    """Turns chosen samples into a network's input."""

    samples: Samples
    bags: list[Bag]
    fit: Fit
    habits: list[Augmentation]
    rng: np.random.Generator
    room: list[int] | None = None
    """Blocks per batch, for each bag. Each new shape would cost a compilation."""
    loans: list[Loan] = field(default_factory=list)
    offsets: Offsets | None = None

    def draw(self, chosen: np.ndarray) -> dict[str, Any]:
        size, covariates = len(chosen), self.samples.covariates[chosen]
        lenders = [chosen] * len(self.bags)
        for loan in self.loans:
            on = self.rng.random(size) < loan.share[chosen]
            donors = loan.donors[chosen, self.rng.integers(loan.donors.shape[1], size=size)]
            covariates[np.ix_(on, loan.columns)] = self.samples.covariates[np.ix_(donors[on], loan.columns)]
            for which in loan.bags:
                lenders[which] = np.where(on, donors, lenders[which])
        bags = [own.select(samples) for own, samples in zip(self.samples.bags, lenders, strict=True)]
        active, habits = [], habits_on(self.habits, chosen, self.rng)
        for habit, on in zip(self.habits, habits.T, strict=True):
            active.append((habit, on, self.rng.uniform(*habit.growth, size)))
            for column, values in habit.covariates.items():
                covariates[on, column] = values[chosen[on]]
            for which, (starts, stops) in habit.spans.items():
                bags[which].starts[on], bags[which].stops[on] = (
                    starts[lenders[which][on]],
                    stops[lenders[which][on]],
                )
        return {
            "bags": [self._blocks(which, own, active) for which, own in enumerate(bags)],
            "covariates": covariates,
        } | ({"offsets": self.offsets(chosen, habits)} if self.offsets else {})

    def _blocks(
        self, which: int, bags: Bags, active: list[tuple[Augmentation, np.ndarray, np.ndarray]]
    ) -> dict[str, Any]:
        rows, owners = bags.members()
        counts = bags.counts[rows]
        for habit, on, _ in active:
            if which in habit.factors:
                counts = counts * np.where(on[owners], habit.factors[which][rows], 1)
                present = np.flatnonzero(counts)
                rows, owners, counts = rows[present], owners[present], counts[present]
        counts = self._thin(self.bags[which], counts, owners, len(bags))
        for habit, on, growth in active:
            if which in habit.powers:
                counts *= np.where(on, growth, 1)[owners] ** habit.powers[which][rows]
        kept = np.flatnonzero(counts)
        blocks = self._pack(which, rows[kept], owners[kept], counts[kept])
        inputs = [gather(values, blocks.rows) for values in bags.inputs]
        for habit, on, _ in active:
            changed = on[blocks.owners]
            for (bag, feature), values in habit.inputs.items():
                if bag == which:
                    inputs[feature][changed] = gather(values, blocks.rows[changed])
        return {"inputs": inputs, "counts": blocks.counts, "owners": blocks.owners}

    def _thin(self, bag: Bag, counts: np.ndarray, owners: np.ndarray, size: int) -> np.ndarray:
        """New counts: thinning and bag dropout shrink a bag, while the other losses are made up by weight."""
        lasting = (1 - bag.thinning * self.rng.random(size)) * (self.rng.random(size) >= bag.bag_dropout)
        shown = lasting * (1 - bag.instance_dropout)
        # Rows past the cap are sampled, unless they carry counts: those are few, and each matters.
        single = (counts == 1) | (bag.instances == "segments")
        expected = np.bincount(owners[single], minlength=size) * shown
        cap = np.minimum(1, self.fit.max_instances / np.maximum(expected, 1))
        drawn = (self.rng.random(len(counts), np.float32) < (shown * cap)[owners]) * counts / cap[owners]
        several = np.flatnonzero(~single)
        whole = (counts[several] + self.rng.random(len(several))).astype(int)
        drawn[several] = self.rng.binomial(whole, shown[owners[several]])
        return drawn / (1 - bag.instance_dropout)

    def _pack(self, which: int, rows: np.ndarray, owners: np.ndarray, counts: np.ndarray) -> Blocks:
        """The rare batch that overflows its room is sampled down, with weights to match."""
        room = self.room[which] if self.room else 1
        while len((blocks := Blocks.pack(rows, owners, counts, multiple=room)).owners) > room and self.room:
            kept = self.rng.random(len(rows)) < 0.95
            rows, owners, counts = rows[kept], owners[kept], counts[kept] / 0.95
        return blocks

    def measure_room(self, batches: Iterator[np.ndarray]) -> list[int]:
        """The number of blocks for each bag that nearly every batch fits in."""
        drawn = (self.draw(next(batches))["bags"] for _ in range(30))
        most = np.max([[len(bag["owners"]) for bag in bags] for bags in drawn], axis=0)
        # Rounded up by an eighth at most, so that folds often share a shape.
        step = 2 ** np.maximum(np.log2(most).astype(int) - 3, 3)
        return (-(-most // step) * step).tolist()
