from genomil.dashboard import genome, page, research, widgets

page.start(
    page.PAGES["genome"],
    "Where in the genome a model looks. Attention says where, not for or against which class.",
)
if choice := genome.controls(*research.choose(genome.models())):
    views = {
        "Track": genome.along,
        "Embeddings": genome.embeddings,
        "Attention and mutation count": genome.against_counts,
        "Bins and genes": genome.against_genes,
    }
    if "events" in choice.view.results:
        views["Copy number and fusions"] = genome.events
    widgets.tabs(views, choice)
