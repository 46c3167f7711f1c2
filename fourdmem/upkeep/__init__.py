"""Keeping a store small, sound, and free of what must be forgotten."""
