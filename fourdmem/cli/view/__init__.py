"""`fourdmem view`: the palace as one HTML page that needs nothing else."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from fourdmem.api import Memory
from fourdmem.cli.opening import on_memory
from fourdmem.cli.parser import Parser, Run
from fourdmem.errors import BadInputError
from fourdmem.palace.atlas import atlas
from fourdmem.palace.rooms import counted
from fourdmem.verbs.files import write_private
from fourdmem.verbs.reply import Reply


def view(parser: Parser) -> Run:
    parser.add_argument(
        "--out", metavar="FILE", default="fourdmem-palace.html", help="default: %(default)s"
    )
    return on_memory(lambda memory, given: write_view(memory, Path(given.out).expanduser()))


def write_view(memory: Memory, file: Path) -> Reply:
    if file.suffix.lower() not in (".html", ".htm"):
        raise BadInputError(f"the page's name must end in .html, which {file} does not")
    palace = atlas(memory.agent)
    write_private(file, render(palace))
    rooms, notes = len(palace["rooms"]), sum(len(room["notes"]) for room in palace["rooms"])
    text = f"wrote {file}: {counted(notes, 'note')} in {counted(rooms, 'room')}"
    return Reply(text, {"file": str(file.absolute()), "notes": notes, "rooms": rooms})


def render(palace: dict[str, Any]) -> str:
    page, style, script = (
        files(__name__).joinpath(f"palace.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    # With no "<" in the data, no note can end the element that holds it.
    data = json.dumps(palace, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, digest=digest, data=data)
