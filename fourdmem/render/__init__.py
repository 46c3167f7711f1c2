"""Showing what users wrote: masked, unforgeable and within a budget."""
