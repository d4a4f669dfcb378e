"""Descriptors: what is measured in a picture, and how two measurements are compared."""
