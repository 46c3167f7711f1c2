"""What a verdict does to a note, when it is stored and when its evidence is run again."""

import logging
from collections import defaultdict
from dataclasses import dataclass, replace

from fourdmem.caller import option
from fourdmem.engine import Engine
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence as checks
from fourdmem.memory.citations import cite, read_citations
from fourdmem.memory.evidence import Claim, CommandClaim, LeanClaim
from fourdmem.notes import get_evidence, note_of, put_evidence, standing_of
from fourdmem.render.secrets import masked
from fourdmem.results import Evidence, Note
from fourdmem.storage import objects, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.ties import CERTAIN, DOUBTFUL, Standing, Tie

_UNDECIDED = ("timeout", "error")


@dataclass(frozen=True)
class Recheck:
    """What became of one note when its evidence was run again."""

    note: Note
    """As it stands after the check."""
    before: str
    """The verdict that was on record."""
    after: str
    """The verdict now, or `skipped`."""
    reason: str
    """Why it did not pass, or why it was skipped."""

    @property
    def skipped(self) -> bool:
        """Whether it is a command that was not to be run."""
        return self.after == "skipped"

    @property
    def undecided(self) -> bool:
        """Whether the check could not be decided, which changes nothing."""
        return self.after in _UNDECIDED

    @property
    def changed(self) -> bool:
        """Whether there is a new verdict, other than the old."""
        return self.after != self.before and not (self.undecided or self.skipped)


def with_evidence(db: Connection, tie: Tie, evidence: Evidence) -> Tie:
    """A broken proof does not refute its claim, so it never displaces another that passed."""
    standing = standing_of(evidence)
    if tie.evidence and tie.standing == Standing.VERIFIED and standing != Standing.VERIFIED:
        fails_now = standing == Standing.FAILED and _same_claim(db, tie.evidence, evidence)
        return _renewed(db, tie, evidence) if fails_now else tie
    w = tie.w
    if standing == Standing.VERIFIED:
        w = CERTAIN
    elif standing == Standing.FAILED:
        w = max(w, DOUBTFUL)
    # Once a verdict has moved the note, its valence is no longer anyone's explicit judgment.
    overruled = tie.overruled and w == tie.w
    oid = put_evidence(db, evidence)
    return tie._replace(w=w, overruled=overruled, standing=standing, evidence=oid)


def recheck(engine: Engine, *, run: bool, project: str | None) -> list[Recheck]:
    """Run every piece of evidence, in every plan. What cannot be decided now changes nothing."""
    ran_here: dict[str, bool] = defaultdict(bool)
    with engine.database.reading() as db:
        for tie in ties.with_evidence(db):
            # An import leaves all evidence unchecked, whatever its file says.
            ran_here[str(tie.evidence)] |= tie.standing != Standing.UNCHECKED
        kept = {oid: get_evidence(db, oid) for oid in ran_here}
    results = []
    for oid, before in kept.items():
        after = _run_again(before, ran_here[oid], run, project)
        with engine.database.writing() as db:
            for tie in ties.with_evidence(db, oid):
                renewed = tie
                if after.verdict not in (*_UNDECIDED, "skipped"):
                    renewed = _renewed(db, tie, after)
                    if after.checker == "command":
                        cited = read_citations(objects.get(db, tie.object).text, after)
                        cite(db, tie.object, cited, engine.now(), renew=True)
                if renewed != tie:
                    ties.save(db, renewed, engine.now())
                note = note_of(db, renewed)
                results.append(Recheck(note, before.verdict, after.verdict, after.reason))
    return results


def _run_again(evidence: Evidence, ran_here: bool, run: bool, project: str | None) -> Evidence:
    claim = checks.claim_in(evidence)
    if isinstance(claim, CommandClaim):
        if not (ran_here and run):
            why = f"give {option('run')} to run it" if ran_here else "it has never ended here"
            return replace(evidence, verdict="skipped", reason=f"{why}: {claim.command!r}")
        shown = masked(claim.command)
        logging.getLogger("fourdmem").warning("running %r in %s", shown, claim.folder)
    try:
        after = checks.check(claim if ran_here else _made_safe(claim, run, project))
    except BadInputError as error:
        return replace(evidence, verdict="error", reason=str(error))
    # No other undecided check takes a mark away, but this pass may have come from the bug itself.
    if after.cause == "unsound_kernel" and evidence.verdict == "proved":
        return replace(after, verdict="rejected")
    return after


def _made_safe(claim: Claim, run: bool, project: str | None) -> Claim:
    """Building a project runs its code, so a file cannot choose one. Only the user can."""
    if not isinstance(claim, LeanClaim):
        return claim
    from fourdmem_harness.lean import is_confined

    if claim.project and project is None:
        raise BadInputError(
            f"it needs a Lake project: name one that you trust with {option('project')}"
        )
    if not (run or is_confined()):
        raise BadInputError(
            f"Lean is not confined here: give {option('run')} if you trust the code"
        )
    return replace(claim, project=project) if claim.project else claim


def _same_claim(db: Connection, oid: str, evidence: Evidence) -> bool:
    return checks.claim_in(get_evidence(db, oid)) == checks.claim_in(evidence)


def _renewed(db: Connection, tie: Tie, evidence: Evidence) -> Tie:
    """The old verdict no longer counts, but an explicit judgment still does."""
    unproved = tie._replace(standing=None, w=DOUBTFUL if tie.w == CERTAIN else tie.w)
    renewed = with_evidence(db, unproved, evidence)
    return renewed._replace(w=tie.w, overruled=True) if tie.overruled else renewed
