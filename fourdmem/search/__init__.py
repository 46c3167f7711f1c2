"""Finding notes by their words and their meaning."""
