from genomil.dashboard import page

page.start("Cohort")
