"""The commands that attach the memory to a client."""

import json
from pathlib import Path
from typing import Annotated, Literal

from fourdmem.caller import Caller
from fourdmem.verbs import Arg, Reply, verb

Client = Literal["claude-code", "codex", "cursor", "gemini"]


@verb("setup")
def setup(
    caller: Caller,
    client: Annotated[Client, Arg("the agent that you use")],
    *,
    no_capture: Annotated[bool, Arg("keep only what the agent stores itself")] = False,
    print: Annotated[bool, Arg("show the files, and write nothing")] = False,
    remove: Annotated[bool, Arg("take the memory out again")] = False,
) -> Reply:
    """Attach the memory to claude-code, codex, cursor or gemini."""
    from fourdmem.agent.clients import CLIENTS, Setup
    from fourdmem.program import own_command
    from fourdmem.storage.location import project_root

    options = ["--store", str(Path(caller.store).expanduser().absolute())] if caller.store else []
    options += ["--agent", caller.agent] if caller.agent else []
    project = project_root(Path.cwd(), Path.home().resolve())
    changes = Setup(client, project, own_command(), options).changes(
        remove=remove, capture=not no_capture
    )
    data = [{"path": str(c.path), "changed": c.after != c.before} for c in changes]
    if print:
        shown = [entry | {"text": c.after} for entry, c in zip(data, changes, strict=True)]
        text = "\n".join(f"# {c.path}\n{c.after}" for c in changes).rstrip()
        return Reply(text, shown, exact=True)
    for change in changes:
        change.write()
    lines = [f"{'updated' if each['changed'] else 'unchanged'} {each['path']}" for each in data]
    kept = (
        f"the hooks keep {CLIENTS[client].keeps}; credentials are masked, and nothing leaves this"
        " machine. --no-capture turns that off"
    )
    if no_capture:
        kept = "the hooks capture nothing: they only hand over what was stored"
    return Reply("\n".join(lines if remove else [*lines, kept, CLIENTS[client].left_to_do]), data)


@verb("hook")
def hook(
    caller: Caller,
    event: Annotated[
        str, Arg("Claude Code's name in kebab case, such as post-tool-use")
    ] = "session-start",
    *,
    no_capture: Annotated[bool, Arg("keep nothing of the message")] = False,
) -> Reply:
    """Answer a client's hook, whose message is on stdin."""
    from fourdmem.agent.hook import answer

    reply = answer(event, caller.store, caller.agent, capture=not no_capture)
    text = "" if reply is None else json.dumps(reply, ensure_ascii=False)
    return Reply(text, reply or {}, exact=True)
