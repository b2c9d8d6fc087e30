"""The parts of the page Call from reads."""
