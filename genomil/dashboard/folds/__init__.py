"""The parts of the Folds page."""
