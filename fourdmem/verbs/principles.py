"""Standing rules, which outlive goals."""

from fourdmem.api import Memory
from fourdmem.render.forgery import one_line
from fourdmem.render.secrets import masked
from fourdmem.verbs.reply import Reply


def principle_assert(memory: Memory, text: str) -> Reply:
    principle = memory.palace.assert_principle(text)
    return Reply(f"{principle.short_oid} asserted", {"oid": principle.oid})


def principle_retract(memory: Memory, oid: str) -> Reply:
    principle = memory.palace.retract_principle(oid)
    return Reply(f"{principle.short_oid} retracted", {"oid": principle.oid})


def principle_list(memory: Memory) -> Reply:
    shown = [each._replace(text=masked(each.text)) for each in memory.palace.principles()]
    lines = "\n".join(f"{each.short_oid} {one_line(each.text)}" for each in shown)
    return Reply(lines or "no principles yet", [each._asdict() for each in shown])
