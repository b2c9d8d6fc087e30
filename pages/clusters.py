from genomil.dashboard import clusters, page, research, widgets

page.start(
    page.PAGES["clusters"], "The kinds of mutation that a model tells apart, and which of them it attends to."
)
view, _ = research.choose(clusters.models())
if choice := clusters.controls(view):
    views = {
        "Clusters": clusters.clusters,
        "Each head's top 5%": clusters.top_mutations,
        "Repeats": clusters.repeats,
    }
    widgets.tabs(views, choice)
