"""The page for a person who wants to know what the agents believe."""

import os
from pathlib import Path
from typing import Annotated

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.text import counted
from fourdmem.verbs import Arg, Reply, verb
from fourdmem.verbs.files import write_private


@verb("view")
def view(
    memory: Memory,
    caller: Caller,
    *,
    out: Annotated[
        Path | None,
        Arg("by default fourdmem-palace.html; in a repository, a file beside the store", "FILE"),
    ] = None,
) -> Reply:
    """Write the notes, facts, principles and resumes as one HTML page."""
    from fourdmem.storage.cleanup import VIEW_NAME
    from fourdmem.view import render
    from fourdmem.view.contents import contents

    database = memory.engine.database
    if out is not None:
        file = out.expanduser()
    elif any((folder / ".git").exists() for folder in (Path.cwd(), *Path.cwd().parents)):
        # In the worktree, `git add .` would take every note along.
        file = database.folder / VIEW_NAME
    else:
        file = Path("fourdmem-palace.html")
    if file.suffix.lower() not in (".html", ".htm"):
        raise BadInputError(f"the page's name must end in .html, which {file} does not")
    if not database.exists():
        raise NotFoundError(f"there is no store at {database.folder}")
    memory.catch_up()
    is_named = bool(caller.store or os.getenv("FOURDMEM_STORE"))
    shown = contents(memory.agent, name_the_store=is_named)
    write_private(file, render(shown))
    notes, rooms = len(shown["notes"]), len(shown["words"])
    text = f"wrote {file}: {counted(notes, 'note')} in {counted(rooms, 'room')}"
    return Reply(text, {"file": str(file.absolute()), "notes": notes, "rooms": rooms})
