"""The file of verdicts, written as they come, from which a killed run goes on."""

import json
from pathlib import Path
from typing import Any

from fourdmem_harness.batch import to_json
from fourdmem_harness.grading.samples import Sample
from fourdmem_harness.verdict import Outcome, Verdict

_OUR_KEYS = ("id", "line", "item", "sample", "group", "digest")


class Journal:
    """Lines that an earlier run left are replayed for as long as they are of the same samples.

    The file is cut there, and the rest is appended, so a second kill loses nothing either.
    """

    def __init__(self, path: Path, resume: bool) -> None:
        self._file = path.open("ab" if resume else "wb")
        self._old = path.open("rb")
        self._end = self._end_of_work()
        self.replayed = 0

    def replay(self, digest: str) -> Verdict | None:
        """The earlier verdict on the next sample, if it and all before it are unchanged."""
        if self._old.closed:
            return None
        start = self._old.tell()
        try:
            line = json.loads(self._old.readline(self._end - start))
            if line["digest"] == digest:
                for key in _OUR_KEYS:
                    line.pop(key, None)
                outcome, reason = Outcome(line.pop("verdict")), line.pop("reason")
                bad_input, cause = line.pop("bad_input", False), line.pop("cause", "")
                self.replayed += 1
                return Verdict(outcome, reason, line, bad_input, cause)
        except (ValueError, KeyError, TypeError):
            pass
        self._file.truncate(start)
        self._old.close()
        return None

    def append(self, verdicts: list[tuple[Sample, str, Verdict]]) -> None:
        """Write samples, each with its digest and its verdict."""
        lines = "".join([to_json(_line(*each)) + "\n" for each in verdicts])
        self._file.write(lines.encode(errors="backslashreplace"))
        self._file.flush()

    def finish(self) -> None:
        """Drop what is left of a longer run."""
        self.replay("")

    def close(self) -> None:
        self._old.close()
        self._file.close()

    def _end_of_work(self) -> int:
        """Errors at the very end may come from what killed the run, so they are tried again."""
        end = at = 0
        for line in self._old:
            at += len(line)
            if line.endswith(b"\n") and b'"verdict": "error"' not in line:
                end = at
        self._old.seek(0)
        return end


def _line(sample: Sample, digest: str, verdict: Verdict) -> dict[str, Any]:
    record = sample.record
    line = {
        "id": _simple(record.fields.get("id")),
        "line": record.line or None,
        "sample": sample.number,
        "group": _simple(sample.name),
        **verdict.to_json(),
        "digest": digest,
    }
    if record.item:
        line["item"] = record.item
    if verdict.bad_input:
        line["bad_input"] = True
    return line


def _simple(value: object) -> object:
    """A long question, or a list of messages, is named by its start."""
    return value if value is None or isinstance(value, int) else str(value)[:200]
