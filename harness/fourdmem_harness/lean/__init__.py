"""Is this a proof? Lean's kernel decides, in a process that runs none of the submitted code."""

from fourdmem_harness.lean.check import DEFAULT_TIMEOUT, check_lean
from fourdmem_harness.lean.request import Lemma
from fourdmem_harness.lean.sandbox import is_confined

__all__ = ["DEFAULT_TIMEOUT", "Lemma", "check_lean", "is_confined"]
