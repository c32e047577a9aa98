"""What a tab has open, and the cache that all tabs share."""
