"""Bytes to rows, with a module per format; and tables on their way out."""
