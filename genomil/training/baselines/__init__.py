"""The usual models on counted mutations, cross-validated as ATGC is, to compare it with."""
