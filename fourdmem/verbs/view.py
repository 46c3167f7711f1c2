"""The page for a person who wants to know what the agents believe."""

from pathlib import Path
from typing import Annotated

from fourdmem.api import Memory
from fourdmem.errors import BadInputError
from fourdmem.palace.rooms import counted
from fourdmem.verbs import Arg, Reply, verb
from fourdmem.verbs.files import write_private


@verb("view")
def view(
    memory: Memory,
    *,
    out: Annotated[Path, Arg("default: fourdmem-palace.html", "FILE")] = Path(
        "fourdmem-palace.html"
    ),
) -> Reply:
    """Write the palace as one HTML page."""
    from fourdmem.palace.atlas import atlas
    from fourdmem.view import render

    file = out.expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise BadInputError(f"the page's name must end in .html, which {file} does not")
    palace = atlas(memory.agent)
    write_private(file, render(palace))
    rooms, notes = len(palace["rooms"]), sum(len(room["notes"]) for room in palace["rooms"])
    text = f"wrote {file}: {counted(notes, 'note')} in {counted(rooms, 'room')}"
    return Reply(text, {"file": str(file.absolute()), "notes": notes, "rooms": rooms})
