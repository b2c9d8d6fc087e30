"""From a cohort of tumors to calls, with how far to trust each and why it was made."""
