"""The parts of the dashboard: its frame, widgets, session state and worker processes."""
