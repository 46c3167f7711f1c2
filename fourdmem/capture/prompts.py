"""Telling what a person asked from what the client wrote in their turn, and from mere assent."""

import re

_CLIENT_TAGS = (
    r"system-reminder|(?:local-)?command-[a-z]+|bash-[a-z-]+|task-notification|channel|tick"
    r"|(?:teammate|cross-session|agent)-message|user-prompt-submit-hook|environment_context"
    r"|user_instructions|user_shell_command|turn_aborted|subagent_notification|hook_context"
)
# A client's own element fills its lines. One that a person quotes stands within a sentence.
_LEADING = re.compile(
    rf"\s*(?:<({_CLIENT_TAGS})(?:\s[^>]*)?>(?>.*?</\1>)(?=[ \t\r]*(?:\n|<|\Z))"
    r"|<(ide_\w+)>.*?</\2>|\[Request interrupted[^\]\n]*\]|\[This turn ended[^\]\n]*\])",
    re.DOTALL,
)
_REMINDER = "<system-reminder>\n"
_PREAMBLES = ("Caveat: The messages below were generated", "# AGENTS.md instructions for ")
_SLASH_COMMAND = re.compile(r"<command-name>/?(.*?)</|<command-args>(.*?)</command-args>", re.S)
_AFTER_THE_CONTEXT = "\n## My request for Codex:\n"

_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)?")
_ASSENT = frozenset(
    """a again agreed ahead all alright and approved awesome carry claude codex continue cool
    correct do done excellent exactly fine for from go going good got great hello here hey hi i
    is it it's job keep left let's lgtm looks lot makes me much next nice no nope now of off oh ok
    okay on perfect pick please pls proceed resume retry right sense so sounds sure thank thanks
    that that's the then there this thx try up very we well were where with work works yeah yep
    yes you""".split()  # noqa: SIM905
)
_CONTINUES = re.compile(
    r"\W*(?:(?:ok|okay|so|now|please|let's|can you|could you)\W+)*"
    r"(?:continue|resume|carry on|keep (?:going|working)|go on|pick up|where (?:were|did) we)\b",
    re.IGNORECASE,
)
_LONGEST_ASSENT = 80

_SUMMARY_START = re.compile(
    r"\A(?:This session is being continued|Another language model started)[^\n]*\n"
    r"|<analysis>.*</analysis>|\AAnalysis:.*?\n(?=Summary:)|</?summary>",
    re.DOTALL,
)
_SUMMARY_END = re.compile(
    r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from)"
)


def typed_part(prompt: str) -> str:
    """What the person typed. A slash command is given as `/name arguments`."""
    at = 0
    while found := _LEADING.match(prompt, at):
        at = found.end()
    typed = prompt[at:].strip()
    if not typed and prompt.lstrip().startswith("<command-"):
        parts = _SLASH_COMMAND.findall(prompt)
        return "/" + " ".join(name or arguments for name, arguments in parts).strip()
    while typed.endswith("</system-reminder>") and _REMINDER in typed:
        typed = typed.rpartition(_REMINDER)[0].rstrip()
    if typed.startswith("# Context from my IDE"):
        typed = typed.rpartition(_AFTER_THE_CONTEXT)[2].strip()
    return "" if typed.startswith(_PREAMBLES) else typed


def is_request(typed: str) -> bool:
    """False for "ok, continue", for a greeting, and for a single word in any language."""
    if typed.startswith("/") and re.fullmatch(r"[\w:-]*", typed.split()[0][1:]):
        typed = typed.partition(" ")[2]
    words = _WORD.findall(typed[:_LONGEST_ASSENT].casefold().replace("\u2019", "'"))
    if len(typed) > _LONGEST_ASSENT:
        return True
    if len(words) == 1:
        # Some scripts put no spaces between words.
        return len(words[0].encode()) > 15
    return not _ASSENT.issuperset(words)


def continues(typed: str) -> bool:
    """Whether it asks to go on with the work that was resumed."""
    return _CONTINUES.match(typed[:_LONGEST_ASSENT]) is not None


def statements(typed: str) -> list[str]:
    """The sentences that may be standing rules: no question, and nothing pasted as code."""
    prose = re.sub(r"(?ms)^```.*?(?:^```|\Z)", "", typed)
    lines = (line for line in prose.splitlines() if not line.startswith(("   ", "\t", ">")))
    found = (part.strip("-*\\ ") for line in lines for part in re.split(r"(?<=[.!?])\s+", line))
    return [each for each in found if " " in each and len(each) < 240 and each[-1] not in "?:"]


def bare_summary(summary: str) -> str:
    """A compaction's summary, without the client's words around it or the model's drafting."""
    bare = _SUMMARY_START.sub("", _SUMMARY_START.sub("", summary).lstrip())
    return _SUMMARY_END.split(bare)[0].strip().removeprefix("Summary:").strip()
