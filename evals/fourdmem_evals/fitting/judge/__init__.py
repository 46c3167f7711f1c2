"""Fitting the judge: `python -m fourdmem_evals.fitting.judge`."""
