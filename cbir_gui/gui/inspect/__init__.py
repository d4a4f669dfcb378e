"""The Inspect tab: why a picture was found."""
