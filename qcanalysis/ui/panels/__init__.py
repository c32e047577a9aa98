"""The controls and tabs of single pages."""
