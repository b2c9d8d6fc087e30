"""From BAM, CRAM or pileup text to what the reads show at each position."""
