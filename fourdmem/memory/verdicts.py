"""What a verdict does to a note, when it is stored and when its evidence is run again."""

from dataclasses import dataclass, replace

from fourdmem.engine import Engine
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence as evidence_objects
from fourdmem.notes import get_evidence, note_of, put_evidence, standing_of
from fourdmem.results import Evidence, Note
from fourdmem.storage import ties
from fourdmem.storage.ties import CERTAIN, DOUBTFUL, Standing, Tie

_UNDECIDED = ("timeout", "error")


@dataclass(frozen=True)
class Recheck:
    """What became of one note when its evidence was run again."""

    note: Note
    """As it stands after the check."""
    before: str
    after: str
    reason: str

    @property
    def undecided(self) -> bool:
        return self.after in _UNDECIDED

    @property
    def changed(self) -> bool:
        return self.after != self.before and not self.undecided


def with_evidence(tie: Tie, evidence: Evidence, oid: str) -> Tie:
    """A broken proof does not refute its claim, so it never displaces one that passed."""
    if tie.standing == Standing.VERIFIED and standing_of(evidence) != Standing.VERIFIED:
        return tie
    w = tie.w
    if standing_of(evidence) == Standing.VERIFIED:
        w = CERTAIN
    elif standing_of(evidence) == Standing.FAILED:
        w = max(w, DOUBTFUL)
    # Once a verdict has moved the note, its valence is no longer anyone's explicit judgment.
    overruled = tie.overruled and w == tie.w
    return tie._replace(w=w, overruled=overruled, standing=standing_of(evidence), evidence=oid)


def recheck(engine: Engine) -> list[Recheck]:
    """Run every piece of evidence, in every plan. What cannot be decided now changes nothing."""
    with engine.database.reading() as db:
        oids = db.execute(
            "SELECT evidence FROM ties WHERE evidence IS NOT NULL GROUP BY 1 ORDER BY min(id)"
        ).fetchall()
        kept = [(oid, get_evidence(db, oid)) for (oid,) in oids]
    results = []
    for oid, before in kept:
        after = _run_again(before)
        with engine.database.writing() as db:
            for tie in ties.select(db, "evidence = ? ORDER BY id", oid):
                renewed = tie
                if after.verdict not in _UNDECIDED:
                    renewed = _renewed(tie, after, put_evidence(db, after))
                if renewed != tie:
                    ties.save(db, renewed, engine.now())
                note = note_of(db, renewed)
                results.append(Recheck(note, before.verdict, after.verdict, after.reason))
    return results


def _run_again(evidence: Evidence) -> Evidence:
    try:
        return evidence_objects.check(evidence_objects.claim_in(evidence))
    except BadInputError as error:
        return replace(evidence, verdict="error", reason=str(error))


def _renewed(tie: Tie, evidence: Evidence, oid: str) -> Tie:
    """The old verdict no longer counts, but an explicit judgment still does."""
    unproved = tie._replace(standing=None, w=DOUBTFUL if tie.w == CERTAIN else tie.w)
    renewed = with_evidence(unproved, evidence, oid)
    return renewed._replace(w=tie.w, overruled=True) if tie.overruled else renewed
