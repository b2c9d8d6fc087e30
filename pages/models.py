from genomil.dashboard import page

page.start("Models")
