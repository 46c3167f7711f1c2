"""Made store.zip. Once format 1 is released, that file must never be made again."""

import tempfile
import zipfile
from itertools import count
from pathlib import Path
from unittest.mock import patch

from fourdmem import Memory
from fourdmem.memory.evidence import MathClaim
from fourdmem.storage.packs import blocks

LOG = "".join(f"request {n * 7919 % 1000} took {n * 31 % 97} ms\n" for n in range(40))


def fill(memory):
    memory.goal("speed up the cache")
    memory.store("The cache holds 4096 entries.", kind="good")
    memory.store("Lunch is at noon.", kind="bad")
    old = memory.store("Entries expire after 30 s.", kind="good")
    memory.store("Entries expire after 60 s.", kind="good", replaces=old.oid)
    memory.store("Half of the reads hit.", claim=MathClaim("1/2", "0.5"))
    for ending in ("cold run", "warm run"):
        memory.store(LOG + ending, kind="good")
    memory.gc()

    memory.store("A third of the reads miss.", claim=MathClaim("1/2", "1/3"))
    memory.palace.go("3,4,5")
    memory.palace.mark("workshop")
    memory.store("Łódź keeps a replica.\r\n", kind="good", at="workshop")
    memory.palace.save_path("round", ["workshop", "1,2,3"])
    memory.palace.follow("round")
    memory.palace.assert_principle("Measure first.")
    memory.facts.learn("cache", "runs_on", "alpha")
    memory.facts.learn("cache", "runs_on", "beta")
    memory.facts.contradict("cache", "runs_on", keep="beta")

    reviewer = memory.for_agent("reviewer")
    reviewer.goal("plan the team lunch")
    reviewer.store("Lunch is at noon.", kind="good")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(blocks, "best_codec", lambda: blocks.ZLIB),
    ):
        with Memory(folder, agent="default", now_fn=count(1_767_225_600).__next__) as memory:
            fill(memory)
        with zipfile.ZipFile(
            Path(__file__).with_name("store.zip"), "w", zipfile.ZIP_DEFLATED
        ) as out:
            for file in [Path(folder, "fourdmem.db"), *sorted(Path(folder).glob("packs/*"))]:
                out.write(file, file.relative_to(folder))
