"""What each measure of the evals means, for a reader who has not seen the task."""

import re

MEANINGS = {
    "right verdicts": "The share of cases where the checker's verdict agrees with the label.",
    "wrongly true": "The share of wrong answers that were called true.",
    "wrongly false": "The share of right answers that were called false.",
    "right answers lost": "The share of right answers that were not called true.",
    "bad proofs accepted": "The share of false or cheating proofs that passed.",
    "good notes kept": "The share of the notes that belong to the work which were kept.",
    "junk kept out": "The share of the notes that do not belong to the work which were hidden.",
    "chatter kept out": "The share of small talk that was hidden.",
    "rules kept": "The share of the user's rules that were kept.",
    "good notes sure": "The share of the notes that belong which got a valence of 3 or more.",
    "junk out or in doubt": "The share of junk that was hidden, or kept at a valence of 1 or 2.",
    "types right": "The share of working notes whose type was inferred rightly.",
    "needed notes first": "The share of what a successor needs that is among the 16 rated highest.",
    "evidence in N tokens": "The share of the notes that answer a question which its reply shows.",
    "evidence tokens in N tokens": "The tokens of evidence shown, over as many as could fit.",
    "evidence from this task": "The share of a question's evidence shown, where it is in its plan.",
    "evidence from earlier tasks": "The share of the evidence shown, where another plan holds it.",
    "needed notes in the resume": "The share shown of the notes that a successor must have.",
    "junk shown": "The share of replies that show a note which does not belong to the work.",
    "misleading replies": "The share of replies that show an old value with no newer one above it.",
    "false warnings": "The share of answerable questions told that nothing matches, or not well.",
    "unanswerable questions warned": "The share of questions with no answer that were told so.",
    "questions answered": "The share of questions whose reply shows any note at all.",
    "tokens a reply": "The mean length of a reply.",
    "needs named": "The share of the requests, files and test commands below that a resume names.",
    "first request named": "The share of resumes that show how the user's first request begins.",
    "latest request named": "The share of resumes that show how the latest request begins.",
    "edited files named": "The share of the last three files edited that a resume names.",
    "last test command named": "The share of resumes that show the last command that ran tests.",
    "theorems proved": "The share of the theorems about the lattice that Lean accepts.",
    "keys equal to Lean's": "The share of cells to which Python and Lean give the same key.",
    "room-mates from the own episode": (
        "Of the notes that share a room with a note, the share that come from the same task."
    ),
    "notes with such a room-mate": "The share of notes with a room-mate from the same task.",
    "top-N": "The share of N facts, held in d dimensions, for which the best guess is right.",
    "coverage": "The share of N facts, held in d dimensions, that are clear enough to be answered.",
    "precision": "Of the answers that were clear enough to give, the share that are right.",
    "untaught keys answered": "The share of questions on facts never learned that got an answer.",
    "exponent of insert cost": "How the cost of learning grows with the number of facts.",
    "bytes": "The memory that N facts take.",
    "solved": "The share of interrupted tasks that a second agent finished.",
    "resumed from notes": "The share of tasks where the second agent got the first one's notes.",
    "prompt tokens": "The mean number of tokens sent to the model.",
    "accuracy": "The share of questions that the model answered rightly.",
    "word FN": "How far the words of the model's answer and of the right one overlap.",
}
"""By a measure's name up to its first comma, with N for each number."""


def meaning(metric: str) -> str:
    """One sentence, or nothing for a measure that is not listed."""
    return MEANINGS.get(re.sub(r"\d+", "N", metric.partition(",")[0]), "")
