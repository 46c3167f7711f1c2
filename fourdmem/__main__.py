"""The `fourdmem` program. A hook is served from here, since the command line is slow to load."""

import os
import sys


def main() -> int:
    """Run the command in `sys.argv`, and give its exit code."""
    words = sys.argv[1:]
    if words[:1] == ["hook"] and not {"-h", "--help", "--json"} & set(words):
        _serve_hook(words[1:])
    from fourdmem.cli.main import main

    return main()


def _serve_hook(words: list[str]) -> None:
    """Exit with 0, whatever the options: to a client, a usage error's 2 means "block this"."""
    try:
        import json

        from fourdmem.agent.hook import answer

        words = [p for word in words for p in (word.split("=", 1) if word[:2] == "--" else [word])]
        values = dict(zip(words, [*words[1:], ""], strict=False))
        store, agent = values.get("--store"), values.get("--agent")
        plain = (word for word in words if word[:1] != "-" and word not in (store, agent))
        event = next(plain, "session-start")
        reply = answer(event, store, agent, capture="--no-capture" not in words)
        if reply is not None:
            print(json.dumps(reply), flush=True)
    except Exception as error:
        print("fourdmem:", error, file=sys.stderr)
    finally:
        # Work that ran out of time is not waited for.
        os._exit(0)


if __name__ == "__main__":
    sys.exit(main())
