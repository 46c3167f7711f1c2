"""The commands that attach the memory to a client."""

import json
from pathlib import Path
from typing import Annotated, Literal

from fourdmem.caller import Caller
from fourdmem.verbs import Arg, Reply, verb


@verb("setup")
def setup(
    caller: Caller,
    client: Annotated[Literal["claude-code", "codex", "cursor"], Arg("the agent that you use")],
    *,
    print: Annotated[bool, Arg("show the files, and write nothing")] = False,
    remove: Annotated[bool, Arg("take the memory out again")] = False,
) -> Reply:
    """Attach the memory to claude-code, codex or cursor."""
    from fourdmem.agent.clients import CLIENTS, plan_setup
    from fourdmem.program import own_command
    from fourdmem.storage.location import project_root

    options = ["--store", str(Path(caller.store).expanduser().absolute())] if caller.store else []
    options += ["--agent", caller.agent] if caller.agent else []
    project = project_root(Path.cwd(), Path.home().resolve())
    changes = plan_setup(client, project, own_command(), options, remove=remove)
    data = [{"path": str(c.path), "changed": c.after != c.before} for c in changes]
    if print:
        shown = [entry | {"text": c.after} for entry, c in zip(data, changes, strict=True)]
        return Reply("\n".join(f"# {c.path}\n{c.after}" for c in changes).rstrip(), shown)
    for change in changes:
        change.write()
    lines = [f"{'updated' if each['changed'] else 'unchanged'} {each['path']}" for each in data]
    return Reply("\n".join(lines if remove else [*lines, CLIENTS[client]]), data)


@verb("hook")
def hook(caller: Caller, event: Annotated[str, Arg("session-start")] = "session-start") -> Reply:
    """Hand the resumed slice to Claude Code."""
    from fourdmem.agent.hook import hand_over

    message = hand_over(event, caller.store, caller.agent)
    text = json.dumps(message, ensure_ascii=False) if message else ""
    return Reply(text, message or {}, exact=True)
