"""What a network predicts: classes, yes or no, or a number, each on its own span of the logits."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from genomil.core.recipes import Section

OTHER = -1
"""The label of a tumor that belongs to none of a target's classes."""


class Target(Section):
    """One output. Training fills in what a recipe leaves out."""

    column: str
    kind: Literal["classes", "binary", "number"] = "classes"
    classes: list[str] = []
    """For a binary target, the negative class and then the positive one."""
    merge: dict[str, str] = {}
    """Labels to read as another label."""
    fallback: list[str] = []
    """More columns, of which the first that is filled stands in where `column` is blank."""
    others: list[str] = []
    """Labels of tumors that belong to none of the classes. They teach the model when to decline."""
    others_weight: float = Field(default=1, gt=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("a class is listed twice")
        if self.kind == "binary" and len(self.classes) not in (0, 2):
            raise ValueError("a binary target has two classes: the negative, then the positive")
        if self.others and (self.kind != "classes" or not self.classes):
            raise ValueError("`others` needs a target with its `classes` listed")
        return self

    @property
    def width(self) -> int:
        return len(self.classes) if self.kind == "classes" else 1

    @property
    def names(self) -> list[str]:
        """The name of each of its logits."""
        return self.classes[-self.width :] or [self.column]

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """`[..., classes]` from this target's `[..., width]` logits."""
        from scipy.special import softmax

        if self.kind == "binary":
            logits = np.concatenate([np.zeros_like(logits), logits], axis=-1)
        return softmax(logits.astype(np.float64), axis=-1)


def spans(targets: list[Target]) -> list[slice]:
    """Where each target's logits are."""
    stops = np.cumsum([target.width for target in targets])
    return [slice(int(stop) - target.width, int(stop)) for target, stop in zip(targets, stops, strict=True)]


def loss_weights(
    targets: list[Target], labels: np.ndarray, balance: float, shares: np.ndarray | None = None
) -> np.ndarray:
    """`[samples, targets]` weights with a mean of 1 where there is a class, and 0 where the label is NaN.

    `shares` are each sample's share of its patient, where a patient has several.
    """
    weights = np.isfinite(labels).astype(np.float32)
    shares = np.ones(len(labels)) if shares is None else shares
    for index, target in enumerate(targets):
        known = labels[:, index] >= 0
        if target.kind != "number" and known.any():
            codes = labels[known, index].astype(int)
            raw = np.bincount(codes, shares[known])[codes] ** -float(balance)
            weights[known, index] = raw / np.average(raw, weights=shares[known])
            weights[labels[:, index] == OTHER, index] = target.others_weight
    return weights
