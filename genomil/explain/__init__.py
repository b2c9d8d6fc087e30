"""Arrays in, tables out: why a model says what it says."""
