"""Saved lines in the dashboard."""
