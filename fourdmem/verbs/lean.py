"""Checking Lean code, and setting the checkers up."""

import json
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated

from fourdmem.caller import Caller, option
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.render.proofs import verdict_text
from fourdmem.verbs import READS, Arg, Reply, Tool, verb
from fourdmem.verbs.batch import Jobs, Scheduler, run_batch, wants_batch
from fourdmem.verbs.notes import Uses
from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.lean.check import DEFAULT_TIMEOUT, check_lean, check_timeout
from fourdmem_harness.lean.errors import LeanInputError, LeanUnavailableError
from fourdmem_harness.lean.request import Lemma
from fourdmem_harness.lean.workspace import project_folder

_KIMINA_PORT = 8000


@verb("harness lean", Tool(READS, "Check Lean 4 code."))
def lean(
    caller: Caller,
    *,
    code: Annotated[str | None, Arg("the source", only="mcp", needed=True)] = None,
    lean_cmd: Annotated[
        str | None, Arg("the code to check; - reads stdin", "CODE", "text", "cli")
    ] = None,
    file: Annotated[str | None, Arg("the file to check", "F", "file", "cli")] = None,
    statement: Annotated[
        str | None,
        Arg("the proposition that the code must prove", "S", "text", for_model="must be proved"),
    ] = None,
    preamble: Annotated[
        str | None,
        Arg(
            "imports and definitions that S may mention", "FILE", "file", for_model="imports, defs"
        ),
    ] = None,
    problem: Annotated[
        str | None, Arg("a Lean file whose every sorry the code must fill", "FILE", "file", "cli")
    ] = None,
    answer: Annotated[
        Sequence[str], Arg("hold a hole of the problem to this gold", "HOLE=TERM", only="cli")
    ] = (),
    uses: Uses = (),
    tactics: Annotated[
        Sequence[str], Arg("try this on the first sorry", "TACTIC", for_model="each tried at sorry")
    ] = (),
    native_decide: Annotated[
        bool, Arg("admit native_decide and bv_decide, each computed again", only="cli")
    ] = False,
    allow_axiom: Annotated[Sequence[str], Arg("one more axiom", "NAME", only="cli")] = (),
    project: Annotated[str | None, Arg("check inside this Lake project", "DIR", only="cli")] = None,
    timeout: Annotated[
        float, Arg(f"for each check ({DEFAULT_TIMEOUT:g})", "SECONDS", only="cli")
    ] = DEFAULT_TIMEOUT,
    serve: Annotated[bool, Arg("speak the community REPL's protocol on stdin", only="cli")] = False,
    http: Annotated[
        bool, Arg("serve Kimina Lean Server's API on 127.0.0.1 (FOURDMEM_TOKEN)", only="cli")
    ] = False,
    port: Annotated[
        int | None, Arg(f"for --http ({_KIMINA_PORT}); 0 takes a free one", "P", only="cli")
    ] = None,
    repl: Annotated[
        str | None, Arg("drive your own community REPL, with no audit", "COMMAND", only="cli")
    ] = None,
    batch: Annotated[
        str | None,
        Arg(
            "check JSON Lines of {id, code, statement?, preamble?, problem?, answers?}; - is stdin",
            "FILE",
            only="cli",
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Reply | int:
    """Check Lean code, and audit its proofs."""
    caller.require_safe_lean()
    sources = [each for each in (code, lean_cmd, file) if each is not None]
    if len(sources) + wants_batch(batch, None if http else jobs, scheduler) + serve + http != 1:
        raise BadInputError("give one of --lean-cmd, --file, --batch, --serve and --http")
    if port is not None and not http:
        raise BadInputError("--port goes with --http")
    if http and repl is not None:
        raise BadInputError("--http needs the audit, which --repl does not have")
    audited = {
        "problem": problem,
        "answer": answer,
        "uses": uses,
        "tactics": tactics,
        "native_decide": native_decide,
        "allow_axiom": allow_axiom,
    }
    needs_audit = next((name for name, value in audited.items() if value or value == ""), None)
    if repl is not None and needs_audit:
        raise BadInputError(f"{option(needs_audit)} needs the audit, which --repl does not have")
    if serve and (needs_audit or (statement, preamble, repl) != (None, None, None)):
        raise BadInputError("--serve takes only --project and --timeout")
    try:
        check_timeout(timeout)
        folder = project_folder(project or caller.project)
        if serve:
            from fourdmem_harness.lean.serve import serve as serve_repl

            serve_repl(sys.stdin.buffer, sys.stdout.buffer, folder, timeout)
            return 0
    except LeanInputError as error:
        raise BadInputError(str(error)) from None
    except LeanUnavailableError as error:
        raise UnavailableError(str(error)) from None
    if repl is None:
        check: Callable[..., Verdict] = partial(
            check_lean,
            problem=problem,
            answers=_golds(answer),
            lemmas=_lemmas(caller, uses),
            tactics=tactics,
            allow_axioms=allow_axiom,
            native_decide=native_decide,
        )
    else:
        from fourdmem_harness.lean.foreign import check_with_repl

        check = partial(check_with_repl, repl)
    # The fields of a batch's line override the options.
    check = partial(check, statement=statement, preamble=preamble, project=folder, timeout=timeout)
    if http:
        return _serve_http(check, _KIMINA_PORT if port is None else port, jobs, timeout)
    if batch is not None:
        from fourdmem_harness.checkers import lean_checker

        return run_batch(batch, lean_checker(check), jobs, scheduler)
    return _reply(caller, check(sources[0]))


def _serve_http(check: Callable[..., Verdict], port: int, jobs: int | None, timeout: float) -> int:
    from fourdmem.verbs.loopback import listen, web_server
    from fourdmem_harness.lean.kimina import kimina_app
    from fourdmem_harness.pool import Pool

    if jobs is not None:
        if jobs < 1:
            raise BadInputError("--jobs must be at least 1")
        Pool.limit = jobs
    # A server that could only answer with errors does not start.
    if (probe := check("example : True := trivial")).verdict == Outcome.ERROR:
        raise (BadInputError if probe.bad_input else UnavailableError)(probe.reason)
    listener, token = listen(port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # In this thread it would take the signals, and wait for every running check before it stops.
    server = web_server(kimina_app(check, token, timeout))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with suppress(KeyboardInterrupt):
        thread.start()
        thread.join()
        raise UnavailableError("the server has stopped")
    return 0


def _golds(pairs: Sequence[str]) -> dict[str, str]:
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise BadInputError(f"--answer takes HOLE=TERM, and not {odd[0]!r}")
    return {hole.strip(): term for hole, _, term in (pair.partition("=") for pair in pairs)}


def _lemmas(caller: Caller, oids: Sequence[str]) -> list[Lemma]:
    """The store is opened only if a note is named."""
    if not oids:
        return []
    from fourdmem.api import Memory
    from fourdmem.memory.evidence import lemmas_of

    with Memory(caller.store, agent=caller.agent) as memory:
        return [Lemma(*each) for each in lemmas_of(memory.engine, oids)]


def _reply(caller: Caller, verdict: Verdict) -> Reply:
    """The command line prints the REPL's reply, as its clients expect. A model reads text."""
    details = verdict.details
    if caller.interface == "mcp" or "tried" in details or details.get("answers"):
        return Reply(verdict_text(verdict), verdict.to_json(), verdict.exit_code)
    text = "" if details["reply"] is None else json.dumps(details["reply"], ensure_ascii=False)
    outcome = ": ".join(filter(None, [verdict.verdict.value, verdict.reason]))
    complaint = outcome if verdict.exit_code else ""
    return Reply(text, verdict.to_json(), verdict.exit_code, complaint=complaint)


@verb("harness setup")
def setup(
    *, project: Annotated[str | None, Arg("set up this Lake project's toolchain", "DIR")] = None
) -> Reply:
    """Find or install Lean, and report what works."""
    from fourdmem_harness import check_math
    from fourdmem_harness.lean.setup import set_up

    try:
        found = set_up(project_folder(project))
    except LeanInputError as error:
        raise BadInputError(str(error)) from None
    except LeanUnavailableError as error:
        raise UnavailableError(str(error)) from None
    maths = check_math("(x+1)^2", "x^2+2x+1", timeout=60)
    sandbox = (
        "confined by Landlock and seccomp: no files of yours, no network"
        if found.confined
        else "not confined: it can read your files and use the network (needs Linux 6.2, Landlock)"
    )
    lines = [
        f"Lean {found.version}: works, from {found.toolchain}",
        f"REPL: {found.repl}",
        f"Lean code is {sandbox}",
        f"Math-Verify: {'works' if maths else f'does not work ({maths.reason})'}",
    ]
    data = {"lean": found._asdict(), "math_verify": maths.passed}
    return Reply("\n".join(lines), data, 0 if maths else 3)
