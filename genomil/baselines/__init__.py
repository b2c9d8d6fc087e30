"""The usual models on counted mutations, cross-validated as ATGC is, to compare it with."""

from genomil.baselines.training import train

__all__ = ["train"]
