"""Fitting the weights that fourdmem ships."""
