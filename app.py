"""The dashboard. Start it with `genomil app`."""

from genomil.dashboard import page

page.run()
