"""VCF files, as each somatic caller writes them."""
