"""What the user has entered, and what it means. The page's address and a saved line hold the same keys and texts."""
