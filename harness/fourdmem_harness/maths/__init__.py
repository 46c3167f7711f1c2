"""Is this answer the gold answer? Algebra runs in a worker that can be killed."""

from fourdmem_harness.maths.check import DEFAULT_TIMEOUT, check_math, final_answer, gold_error

__all__ = ["DEFAULT_TIMEOUT", "check_math", "final_answer", "gold_error"]
