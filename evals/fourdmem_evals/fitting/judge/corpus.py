"""What the judge is fitted on: public data, real transcripts, and model-written text in `text/`.

In `text/plans_*.txt` each block is `# domain: goal` and then its notes. A note after `! ` is junk
that shares a word with the goal. The other files beside them are pools of lines of one kind.

`text/labelled/` has a file for each language. There a block is either `[label]` and then loose
lines, or `# domain: goal` and then a task's notes, each after its label. A `*` on the label marks
a note that a successor could not do without.
"""

import hashlib
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from fourdmem_evals.datasets import read_data
from fourdmem_evals.fitting.judge.transcripts import announces, read_transcripts
from fourdmem_evals.tasks.cats import Episode, Note, episodes_of

TEXT = Path(__file__).with_name("text")
POOLS = (
    "anywhere",
    "borrowed_names",
    "chat_goals",
    "computing_anywhere",
    "other_languages",
    "screen_noise",
    "small_talk",
    "subjects",
    "talk_on_topic",
)
_FIELDS = {
    "computing": ("software", "ops", "data", "ml", "agent-swe", "agent-shell", "pull-request"),
    "maths": ("maths", "proof"),
    "sums": ("word-problem",),
    "food": ("food", "recipe"),
    "science": ("science",),
    "office": ("business", "legal"),
    "arts": ("writing", "learning"),
    "life": ("home", "health", "animals", "travel", "events"),
    "chat": ("chat",),
}
FIELD_OF = {domain: field for field, domains in _FIELDS.items() for domain in domains}
VAGUE_GOALS = ("continue the work", "task 7", "help me with this", "project Falcon", "todo")
MIXES = 4
_EVERYDAY = ("food", "arts", "life", "chat")
_LABEL_OF_SOURCE = {"chatter": "chat", "off-topic": "chat", "screen-noise": "noise"}
_JUNK = ("filler", "noise", "chat")
_STREWN = (*_JUNK, "rule", "request", "status", "dead-end")


class Line(NamedTuple):
    """A text with what it is, whatever the goal."""

    text: str
    label: str
    """A type, `status`, `request`, `step`, `filler`, `noise`, `chat`, or `work` of any type.
    A goal is a `work-goal` or a `life-goal`."""
    group: str
    """Lines of one group are held out together: a task's notes have its goal here."""
    language: str = "en"
    needed: bool | None = None
    """Whether a successor needs it, if that is known."""


class Corpus(NamedTuple):
    public: list[Episode]
    written: list[Episode]
    work: list[Episode]
    plans: list[Episode]
    pools: dict[str, list[str]]
    lines: list[Line]

    def split(self, fold: Callable[[str], int], number: int) -> tuple["Corpus", "Corpus"]:
        """The part whose goals and loose lines are in that fold, and the rest."""
        return self._where(lambda x: fold(x) == number), self._where(lambda x: fold(x) != number)

    def _where(self, wanted: Callable[[str], bool]) -> "Corpus":
        episodes = (self.public, self.written, self.work, self.plans)
        public, written, work, plans = ([e for e in each if wanted(e.goal)] for each in episodes)
        pools = {name: [*filter(wanted, pool)] for name, pool in self.pools.items()}
        lines = [line for line in self.lines if wanted(line.group)]
        return Corpus(public, written, work, plans, pools, lines)


def fold_of(name: str, folds: int, salt: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt} {name}".encode()).digest()[:4]) % folds


def read_corpus(data: Path, transcripts: Path) -> Corpus:
    public, written, work = (
        episodes_of(read_data(data / f"{name}.jsonl"))
        for name in ("cats/public", "cats/written", "work/projects")
    )
    plans = [_plan(block) for file in sorted(TEXT.glob("plans_*.txt")) for block in _blocks(file)]
    pools = {name: _blocks(TEXT / f"{name}.txt")[0] for name in POOLS}
    lines = [line for each in public + written + work + plans for line in _lines_of(each)]
    for file in sorted(TEXT.glob("labelled/*.txt")):
        for heading, *rest in _blocks(file):
            if heading.startswith("["):
                lines += [Line(text, heading.strip("[]"), text, file.stem) for text in rest]
            else:
                plans.append(_task(heading, rest))
                lines += _lines_of(plans[-1], file.stem)
    for label, names in {
        "work": ("anywhere", "computing_anywhere"),
        "noise": ("screen_noise",),
        "chat": ("small_talk",),
        "life-goal": ("chat_goals",),
    }.items():
        lines += [Line(text, label, text) for name in names for text in pools[name]]
    lines += [Line(text, label, text) for label, text in read_transcripts(transcripts)]
    return Corpus(public, written, work, plans, pools, list({x.text: x for x in lines}.values()))


def _blocks(file: Path) -> list[list[str]]:
    blocks = file.read_text("utf-8").strip().split("\n\n")
    return [[line.replace("\\n", "\n") for line in block.split("\n")] for block in blocks]


def _plan(block: list[str]) -> Episode:
    heading, *lines = block
    domain, goal = heading.removeprefix("# ").split(": ", 1)
    notes = [
        Note(line[2:], False, "shared-word") if line.startswith("! ") else Note(line, True, "plan")
        for line in lines
    ]
    return Episode(goal, domain, notes)


def _task(heading: str, lines: list[str]) -> Episode:
    labelled = (line.split(" ", 1) for line in lines)
    notes = [Note(text, True, label.rstrip("*"), "*" in label) for label, text in labelled]
    return _plan([heading])._replace(notes=notes)


def _lines_of(episode: Episode, language: str = "en") -> Iterator[Line]:
    """A note from another task is left out, as only the goal makes it junk."""
    if episode.domain.startswith("lang-"):
        language = episode.domain.removeprefix("lang-")
    field = FIELD_OF.get(episode.domain)
    if field:
        label = "life-goal" if field in _EVERYDAY else "work-goal"
        yield Line(episode.goal, label, episode.goal, language)
    for note in episode.notes:
        label = _LABEL_OF_SOURCE.get(note.source, note.source)
        if note.good and note.needed is None:
            label = "chat" if field == "chat" else "step" if announces(note.text) else "work"
        if note.good or label in _JUNK:
            needed = note.needed if note.good else None
            yield Line(note.text, label, episode.goal, language, needed)


def mixed(corpus: Corpus) -> Iterator[Episode]:
    """Our plans as an agent might meet them: reordered, and with other notes strewn in."""
    rng = random.Random(0)
    language_of = {line.group: line.language for line in corpus.lines}
    loose = defaultdict(list)
    for line in corpus.lines:
        if line.text == line.group:
            loose[line.language, line.label].append(line.text)
    for plan in corpus.plans:
        language = language_of.get(plan.goal, "en")
        for number in range(MIXES * 2 if plan.domain == "chat" else MIXES):
            goal, notes = plan.goal, list(plan.notes)
            if number:
                rng.shuffle(notes)
            runs = _strewn(corpus, plan, rng) if language == "en" else []
            for label in _STREWN if plan.domain != "chat" else ():
                if loose[language, label] and (language != "en" or rng.random() < 0.4):
                    text = rng.choice(loose[language, label])
                    runs.append([Note(text, label not in _JUNK, label)])
            if plan.domain == "chat" and number % 2:
                goal = rng.choice([goal, *corpus.pools["chat_goals"]])
            elif plan.domain != "chat" and rng.random() < 0.05:
                goal = rng.choice(VAGUE_GOALS)
                runs = [run for run in runs if run[0].source != "other-task"]
            for run in runs:
                at = rng.randint(0, len(notes))
                notes[at:at] = run
            yield Episode(goal, plan.domain, notes)
    for text in corpus.pools["talk_on_topic"]:
        goal, remark = text.split(" | ")
        yield Episode(goal, "talk", [Note(remark, True, "talk-on-topic")])


def _strewn(corpus: Corpus, plan: Episode, rng: random.Random) -> list[list[Note]]:
    def one_of(pool: str, good: bool, source: str) -> list[Note]:
        return [Note(rng.choice(corpus.pools[pool]), good, source)]

    field = FIELD_OF[plan.domain]
    if field == "chat":
        return [one_of("small_talk", True, "plan") for _ in range(3)]
    other = rng.choice([p for p in corpus.plans if FIELD_OF[p.domain] not in (field, "chat")])
    # A rule, or "tests pass", would be at home in any plan.
    telling = [note for note in other.notes if note.source in ("plan", "finding", "decision")]
    strays = rng.sample(telling, rng.choice((1, 2)))
    runs = [
        [Note(note.text, False, "other-task") for note in strays],
        one_of("small_talk", False, "chatter"),
        one_of("anywhere", True, "anywhere"),
    ]
    if field == "computing":
        runs.append(one_of("computing_anywhere", True, "anywhere"))
    if rng.random() < 0.1:
        runs.append([Note("\n".join(note.text for note in plan.notes if note.good), True, "long")])
    return runs
