from genomil.dashboard import genome, page, research, widgets

page.start(
    "Genome", "Where in the genome a model looks. Attention says where, not for or against which class."
)
if choice := genome.controls(*research.choose(genome.models())):
    views = {
        "Track": genome.along,
        "Embeddings": genome.embeddings,
        "Attention and mutation count": genome.against_counts,
        "Bins and genes": genome.against_genes,
    }
    widgets.tabs(views, choice)
