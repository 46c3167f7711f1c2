"""Every suite: the module of this package that holds it, and what it measures.

The module has `run(setup: Setup) -> Iterator[Row]`, and is imported only when its suite runs.
"""

SUITES = {
    "memory": ("memory", "every verb through Python, MCP and the command line, as a plan grows"),
    "million": ("million", "recall among a million notes, whose vectors are synthetic"),
    "hooks": ("hooks", "each hook against a bare Python and a one-shot recall"),
    "peers": ("peers", "store, recall and start-up against other memory servers"),
    "lean": ("lean", "audited checks against a lean process for each"),
    "maths": ("maths", "batches and one-shot checks against plain Math-Verify"),
    "grade": ("grade", "what grading a run adds to a batch, and its memory on a million rows"),
    "facts": ("facts", "the holographic memory against a dict, and the record of facts"),
    "packs": ("packs", "the size and speed of packs against git gc --aggressive"),
}
