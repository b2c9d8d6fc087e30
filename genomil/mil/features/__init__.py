"""From a table of mutations to the arrays that a network reads. Nothing here needs Keras."""
