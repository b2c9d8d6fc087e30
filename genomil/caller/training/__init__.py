"""Simulated and labelled pairs, and a caller's training on them."""

from genomil.caller.training.cross_validation import train

__all__ = ["train"]
