"""Metrics with intervals, and model cards. Arrays in: nothing here knows a model."""
