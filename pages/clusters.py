from genomil.dashboard import page

page.start("Clusters")
