"""The views of a search's hits."""
