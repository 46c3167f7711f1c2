"""Tying a note to the code that it cites."""

from fourdmem.code.changes import has_changed
from fourdmem.code.checkout import Checkout
from fourdmem.code.mentions import cited_in
from fourdmem.palace.files import rooms_for
from fourdmem.results import Evidence
from fourdmem.storage import citations
from fourdmem.storage.citations import Cited
from fourdmem.storage.database import Connection
from fourdmem.storage.places import Room


def read_citations(text: str, evidence: Evidence | None, *, tracked: bool = True) -> list[Cited]:
    """What the text and its command cite, as it stands now. Unless `tracked`, only the names."""
    checkout = Checkout()
    if command := evidence.claim.get("command") if evidence else None:
        text = f"{text}\n{command}"
    # A command's result rests on all of a file, not on one definition in it.
    cited = cited_in(text, checkout, by_symbol=not command)
    if not cited:
        return []
    if not tracked:
        return [Cited(*each[:3]) for each in cited]
    commit, branch = checkout.head()
    root = None if commit else str(checkout.root)
    return [each._replace(commit=commit, branch=branch, root=root) for each in cited]


def cite(db: Connection, note: int, cited: list[Cited], time: int, *, renew: bool) -> Room | None:
    """Record what the note cites, and give the room of the first file.

    A note that is said again is true of the code as it is now, so `renew` clears a change. Lines
    that merely moved are kept, since its numbers now point at others.
    """
    if not cited:
        return None
    rooms = rooms_for(db, [each.path for each in cited])
    before = citations.of_note(db, note)
    if not before or (renew and any(has_changed(each, Checkout()) for each in before)):
        citations.save(db, note, cited, rooms, time)
    return rooms[min(cited, key=lambda each: each.path.endswith("/")).path]
