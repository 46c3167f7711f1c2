"""Notes, their evidence and their plans, read out of the store as the results that users see."""

import json
from dataclasses import asdict
from typing import cast, get_args

from fourdmem.errors import BadInputError
from fourdmem.lattice import Cell
from fourdmem.results import Citation, Evidence, Note, NoteType, Plan
from fourdmem.storage import citations, objects
from fourdmem.storage.database import Connection
from fourdmem.storage.plans import PlanRow
from fourdmem.storage.ties import Standing, Tie
from fourdmem.times import to_moment

EVIDENCE = "evidence"


def note_of(db: Connection, tie: Tie) -> Note:
    stored = objects.get(db, tie.object)
    return Note(
        stored.oid,
        stored.text,
        Cell(tie.x, tie.y, tie.z, tie.w),
        to_moment(tie.time),
        tie.standing,
        get_evidence(db, tie.evidence) if tie.evidence else None,
        cast(NoteType | None, tie.type),
        tie.author,
        tie.source,
        bool(tie.done),
        objects.oid_at(db, tie.plan)[: objects.SHORT_OID],
        bool(tie.imported),
        _citations(db, tie.object),
        bool(tie.typed),
    )


def _citations(db: Connection, note: int) -> tuple[Citation, ...]:
    cited = citations.of_note(db, note)
    if not cited:
        return ()
    from fourdmem.code.changes import has_changed
    from fourdmem.code.checkout import Checkout

    checkout = Checkout()
    return tuple(
        Citation(
            each.path,
            (each.first, each.last) if each.first else None,
            each.commit,
            each.branch,
            has_changed(each, checkout),
        )
        for each in cited
    )


def checked_type(type_: str | None) -> str | None:
    if type_ is not None and type_ not in get_args(NoteType):
        raise BadInputError(f"a type is one of {', '.join(get_args(NoteType))}, not {type_!r}")
    return type_


def plan_of(row: PlanRow) -> Plan:
    created, used = to_moment(row.created), to_moment(row.used)
    return Plan(row.oid, row.goal, created, used, row.good, row.bad, row.retired)


def standing_of(evidence: Evidence) -> Standing:
    if evidence.verdict in ("proved", "true"):
        return Standing.VERIFIED
    return Standing.FAILED if evidence.verdict in ("rejected", "false") else Standing.UNCHECKED


def put_evidence(db: Connection, evidence: Evidence) -> str:
    return objects.put(db, EVIDENCE, _encoded(evidence)).oid


def get_evidence(db: Connection, oid: str) -> Evidence:
    return parse_evidence(objects.get(db, objects.resolve(db, oid, EVIDENCE)).data)


def evidence_oid(evidence: Evidence) -> str:
    return objects.oid_of(EVIDENCE, _encoded(evidence))


def parse_evidence(data: bytes) -> Evidence:
    fields = json.loads(data)
    claim = fields.pop("claim")
    if not isinstance(claim, dict) or not all(isinstance(each, str) for each in fields.values()):
        raise ValueError("evidence holds only text")
    return Evidence(claim=claim, **fields)


def _encoded(evidence: Evidence) -> bytes:
    # Evidence from before these fields keeps its oid.
    optional = ("cause", "version", "lemma")
    fields = {name: v for name, v in asdict(evidence).items() if v or name not in optional}
    # The checker comes last, since the order is part of the oid.
    fields["checker"] = fields.pop("checker")
    return json.dumps(fields, ensure_ascii=False).encode()
