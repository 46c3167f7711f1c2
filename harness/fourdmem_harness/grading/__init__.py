"""Grade a run as its sampler wrote it: accuracy, pass@k and majority@k, with their intervals."""

from fourdmem_harness.grading.results import Grades
from fourdmem_harness.grading.run import grade
from fourdmem_harness.records import InputError

__all__ = ["Grades", "InputError", "grade"]
