"""Somatic calls from tumor and normal reads, after TransSSVs. docs/caller.md describes the whole."""

from genomil.caller.calling import Summary, call

__all__ = ["Summary", "call"]
