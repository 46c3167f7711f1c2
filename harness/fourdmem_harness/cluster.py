"""Run a batch on Dask distributed. Each Dask worker keeps its own warm checkers."""

import re
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from fourdmem_harness.batch import Pending, check_claim
from fourdmem_harness.checkers import Checker, Claim
from fourdmem_harness.records import InputError
from fourdmem_harness.verdict import Outcome, Verdict

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
"""How long a line waits while the cluster has no worker at all."""


class ClusterError(ConnectionError):
    """The batch cannot go on. The message is one line."""


class ClusterRunner:
    """The scheduler sends a dead worker's lines to another, so none is lost."""

    def __init__(self, address: str) -> None:
        # Given no address, Dask would start a cluster of its own.
        if not re.fullmatch(r"(?:(?:tcp|tls|wss?|ucx)://)?[^\s/]+:\d{1,5}", address):
            raise InputError(f"{address!r} is not an address like tcp://HOST:8786")
        try:
            import distributed
        except ImportError:
            raise ClusterError("a scheduler needs Dask: pip install 'fourdmem[cluster]'") from None
        self._dask: Any = distributed
        self._address = address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise ClusterError(f"no Dask scheduler answers at {address}") from None

    def submit(self, checker: Checker, claim: Claim) -> Pending:
        # One opaque callable, or Dask would search the claim's text for the names of its tasks.
        task = partial(check_claim, checker.check, claim)
        if self._client.status != "running":
            raise self._lost()
        return partial(self._wait, self._client.submit(task, pure=False))

    def close(self) -> None:
        self._client.close()

    def _wait(self, future: Any) -> Verdict:
        while True:
            try:
                verdict: Verdict = future.result(timeout=PATIENCE_SECONDS)
                return verdict
            except self._dask.KilledWorker:
                reason = "every Dask worker that took this line died"
                return Verdict(Outcome.ERROR, reason, cause="unavailable")
            except TimeoutError:
                if self._client.status != "running":
                    raise self._lost() from None
                if not self._client.nthreads():
                    raise ClusterError(f"the cluster at {self._address} has no workers") from None
            except CancelledError:
                raise self._lost() from None
            except Exception as error:
                raise ClusterError(
                    f"the cluster cannot run the check ({error}); is fourdmem installed on it?"
                ) from None

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the Dask scheduler at {self._address}")
