"""ATGC: attention multiple-instance learning, from arrays of instances to logits."""
