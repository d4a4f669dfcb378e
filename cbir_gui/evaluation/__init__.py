"""Measure rankings against labels, and reproduce the papers."""
