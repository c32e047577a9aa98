"""The retest results in words, charts and tables."""
