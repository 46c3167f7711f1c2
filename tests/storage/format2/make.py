"""Made store.zip. Once format 2 is released, that file must never be made again.

Beside the store, the zip holds `export.json`: what the store held when it was made.
"""

import json
import runpy
import tempfile
import zipfile
from itertools import count
from pathlib import Path
from unittest.mock import patch

from fourdmem import Memory
from fourdmem.storage.packs import blocks

HERE = Path(__file__).parent


def fill(memory):
    """All that format 1 could hold, and what format 2 added."""
    runpy.run_path(HERE.parent / "format1" / "make.py")["fill"](memory)
    memory.store("Never flush the cache on a Friday.", type="rule")
    memory.done(memory.store("Measure the warm run.", type="todo").oid)
    memory.for_agent("reviewer").store("Book a table.", type="todo")
    memory.store("The shell starts.", run="true")
    memory.palace.mark("a name to erase")
    memory.forget(name="a name to erase")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(blocks, "best_codec", lambda: blocks.ZLIB),
        zipfile.ZipFile(HERE / "store.zip", "w", zipfile.ZIP_DEFLATED) as out,
    ):
        with Memory(folder, agent="default", now_fn=count(1_767_225_600).__next__) as memory:
            fill(memory)
            out.writestr("export.json", json.dumps(list(memory.export())))
        for file in [Path(folder, "fourdmem.db"), *sorted(Path(folder).glob("packs/*"))]:
            out.write(file, file.relative_to(folder))
