"""The tables of a store: format 1, and the migrations from it.

Times are microseconds since 1970, UTC.
"""

TICKS_PER_SECOND = 1_000_000
APPLICATION_ID = int.from_bytes(b"4dmm")

RECORD = """
CREATE TABLE loose (  -- the objects that are in no pack
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    oid BLOB NOT NULL UNIQUE,
    type TEXT NOT NULL,
    data BLOB NOT NULL  -- zlib of the bytes
);
CREATE TABLE packs (last INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    verb TEXT NOT NULL,
    plan INTEGER,  -- the object that holds the plan's goal
    object INTEGER,
    data TEXT NOT NULL,  -- JSON, which names any further object by its oid
    checksum INTEGER NOT NULL
);
CREATE INDEX events_by_object ON events (object) WHERE object IS NOT NULL;
-- `generation` rises whenever rows vanish or are rebuilt, so that other processes drop caches.
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO counters VALUES ('generation', 0), ('erased_events', 0), ('scrub_due', 0);
"""
"""What was said and done. Everything below can be rebuilt from it."""

STATE = """
CREATE TABLE plans (
    id INTEGER PRIMARY KEY,
    created INTEGER NOT NULL,
    used INTEGER NOT NULL,
    good INTEGER NOT NULL DEFAULT 0,
    bad INTEGER NOT NULL DEFAULT 0,
    retired INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE agents (
    name TEXT PRIMARY KEY,
    plan INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE ties (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan INTEGER NOT NULL,
    object INTEGER NOT NULL,
    time INTEGER NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    z INTEGER NOT NULL,
    w INTEGER NOT NULL,
    overruled INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    standing TEXT,
    evidence TEXT,
    first_event INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    UNIQUE (object, plan),
    CHECK (x BETWEEN 0 AND 15 AND y BETWEEN 0 AND 15 AND z BETWEEN 0 AND 7),
    CHECK (abs(w) BETWEEN 1 AND 8 AND typeof(x + y + z + w + time) = 'integer'),
    CHECK (overruled IN (0, 1) AND pinned IN (0, 1) AND retired IN (0, 1))
);
CREATE INDEX ties_by_plan ON ties (plan);
CREATE INDEX ties_overruled ON ties (plan, w > 0, last_event) WHERE overruled AND NOT retired;
CREATE INDEX ties_with_evidence ON ties (plan) WHERE evidence IS NOT NULL;
CREATE TRIGGER count_new_tie AFTER INSERT ON ties BEGIN {count_new} END;
CREATE TRIGGER count_changed_tie AFTER UPDATE OF w, retired ON ties
BEGIN {uncount_old} {count_new} END;
CREATE TRIGGER count_erased_tie AFTER DELETE ON ties BEGIN {uncount_old} END;
""".format(
    **{
        name: f"""UPDATE plans SET
            good = good {sign} ({row}.w > 0 AND NOT {row}.retired),
            bad = bad {sign} ({row}.w < 0 AND NOT {row}.retired),
            retired = retired {sign} {row}.retired
        WHERE id = {row}.plan;"""
        for name, sign, row in (("count_new", "+", "new"), ("uncount_old", "-", "old"))
    }
)
"""How things stand now: the events, replayed."""

SEARCH = """
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,  -- those of one note are consecutive
    object INTEGER NOT NULL,
    start INTEGER NOT NULL,  -- in characters
    stop INTEGER NOT NULL,
    size INTEGER NOT NULL,  -- in words
    embeds INTEGER NOT NULL,  -- whether it is to have a vector
    shape INTEGER NOT NULL,  -- this and the next two describe the whole note: see search/traits.py
    label INTEGER NOT NULL,
    signs INTEGER NOT NULL
);
CREATE INDEX passages_by_object ON passages (object, start);
CREATE INDEX decisions ON passages (object) WHERE start = 0 AND signs & 32;
CREATE INDEX ties_by_time ON ties (plan, w > 0, time) WHERE NOT retired;
CREATE VIRTUAL TABLE words USING fts5(text, content='', columnsize=0, tokenize='porter unicode61');
CREATE TABLE models (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE);
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL,
    model INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (passage, model)
);
CREATE TABLE goal_vectors (
    plan INTEGER NOT NULL,
    model INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (plan, model)
) WITHOUT ROWID;
"""
"""What finds a note by its words or its meaning."""

PALACE = """
CREATE TABLE positions (agent TEXT PRIMARY KEY, w INTEGER NOT NULL, trail TEXT NOT NULL)
WITHOUT ROWID;
CREATE TABLE landmarks (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    z INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE paths (key TEXT PRIMARY KEY, name TEXT NOT NULL, object INTEGER NOT NULL)
WITHOUT ROWID;
CREATE TABLE echoes (object INTEGER PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE principles (object INTEGER PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX ties_by_room ON ties (z, x, y, plan, w, retired);
-- How many notes, of any plan, each cell holds. A cell that holds none has no row.
CREATE TABLE cells (w INTEGER, room INTEGER, notes INTEGER NOT NULL, PRIMARY KEY (w, room))
WITHOUT ROWID;
CREATE TRIGGER house_new_tie AFTER INSERT ON ties BEGIN {enter} END;
CREATE TRIGGER house_changed_tie AFTER UPDATE OF x, y, z, w, retired ON ties
BEGIN {leave} {enter} END;
CREATE TRIGGER house_erased_tie AFTER DELETE ON ties BEGIN {leave} END;
""".format(
    enter="""INSERT INTO cells SELECT new.w, (new.x * 16 + new.y) * 8 + new.z, 1
        WHERE NOT new.retired ON CONFLICT DO UPDATE SET notes = notes + 1;""",
    leave="""UPDATE cells SET notes = notes - 1
        WHERE NOT old.retired AND w = old.w AND room = (old.x * 16 + old.y) * 8 + old.z;
        DELETE FROM cells
        WHERE notes = 0 AND w = old.w AND room = (old.x * 16 + old.y) * 8 + old.z;""",
)
"""The palace as it stands now: like the state, the events replayed."""

CODES = """
CREATE TABLE codes (object INTEGER PRIMARY KEY, code BLOB NOT NULL, words TEXT NOT NULL);
"""
"""What places a note and describes its room: worked out from its text."""

FACTS = """
CREATE TABLE fact_tellings (
    s TEXT NOT NULL,  -- s, r and o are folded names
    r TEXT NOT NULL,
    time INTEGER NOT NULL,
    act TEXT NOT NULL,
    subject TEXT NOT NULL,
    relation TEXT NOT NULL,
    object TEXT NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (s, r, time, act, subject, relation, object, since)
) WITHOUT ROWID;
CREATE TABLE facts (  -- the columns of a `Belief`, whose times are in seconds
    s TEXT NOT NULL,
    r TEXT NOT NULL,
    o TEXT NOT NULL,
    heard REAL NOT NULL,
    standing INTEGER NOT NULL,  -- the key comes first, or SQLite 3.40 reports damage that is none
    fades REAL NOT NULL,
    subject TEXT NOT NULL,
    relation TEXT NOT NULL,
    object TEXT NOT NULL,
    confirmed REAL NOT NULL,
    since REAL NOT NULL,
    until REAL NOT NULL,
    strength REAL NOT NULL,
    PRIMARY KEY (s, r, o, heard, standing)
) WITHOUT ROWID;
CREATE INDEX facts_by_weight_s ON facts (s, r, standing, fades);
CREATE INDEX facts_by_weight_o ON facts (o, r, standing, fades);
CREATE INDEX facts_by_time_s ON facts (s, r, since, until);
CREATE INDEX facts_by_time_o ON facts (o, r, since, until);
"""
"""What is believed, and since when: like the state, the events replayed."""

CHECKSUMS = """
CREATE TABLE vector_checksums (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL);
CREATE TRIGGER sum_new_vector AFTER INSERT ON vectors
BEGIN INSERT INTO vector_checksums VALUES (new.id, crc32(new.vector)); END;
CREATE TRIGGER unsum_erased_vector AFTER DELETE ON vectors
BEGIN DELETE FROM vector_checksums WHERE id = old.id; END;
"""
"""Vectors are too slow for `fsck` to make again just to compare them."""

FORMAT_1 = RECORD + STATE + SEARCH + PALACE + CODES + FACTS + CHECKSUMS

GUARD = "restart_fourdmem_since_its_store_was_upgraded"
"""An SQL function that does nothing, and that the release of format 1 lacks.

That release checks the format only when it opens a store. Triggers that call this function make
the writes of a process that it left running fail, with these words in the message.
"""

MIGRATIONS = {
    2: (
        f"CREATE TRIGGER guard_events BEFORE INSERT ON events BEGIN SELECT {GUARD}(); END",
        f"CREATE TRIGGER guard_packs BEFORE INSERT ON packs BEGIN SELECT {GUARD}(); END",
        f"CREATE TRIGGER guard_counters BEFORE UPDATE ON counters BEGIN SELECT {GUARD}(); END",
        # Like vectors, codes are too slow for `fsck` to work all of them out again.
        "CREATE TABLE code_checksums (object INTEGER PRIMARY KEY, checksum INTEGER NOT NULL)",
        "CREATE TRIGGER sum_new_code AFTER INSERT ON codes BEGIN"
        " INSERT INTO code_checksums VALUES (new.object,"
        " crc32(CAST(new.object || hex(new.code) || new.words AS BLOB))); END",
        "CREATE TRIGGER unsum_erased_code AFTER DELETE ON codes"
        " BEGIN DELETE FROM code_checksums WHERE object = old.object; END",
        "ALTER TABLE ties ADD COLUMN type TEXT",
        "ALTER TABLE ties ADD COLUMN typed INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE ties ADD COLUMN need INTEGER",
        "ALTER TABLE ties ADD COLUMN author TEXT",
        "ALTER TABLE ties ADD COLUMN source TEXT",
        "ALTER TABLE ties ADD COLUMN done INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE ties ADD COLUMN imported INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX ties_by_type ON ties (type, plan, need) WHERE w > 0 AND NOT retired",
        "CREATE INDEX ties_by_source ON ties (plan, source, time) WHERE source IS NOT NULL",
        "CREATE INDEX fact_tellings_by_since ON fact_tellings (s, r, since)",
        "CREATE INDEX fact_tellings_ahead ON fact_tellings (since) WHERE since > time",
        """CREATE TABLE citations (
            object INTEGER NOT NULL, path TEXT NOT NULL, first INTEGER NOT NULL,
            last INTEGER NOT NULL, fingerprint TEXT NOT NULL, copies INTEGER NOT NULL,
            "commit" TEXT, branch TEXT, root TEXT, PRIMARY KEY (object, path, first)
        ) WITHOUT ROWID""",
        """CREATE TABLE code_rooms (  -- a row for each cited path, and for each folder above it
            path TEXT NOT NULL, object INTEGER NOT NULL,
            x INTEGER NOT NULL, y INTEGER NOT NULL, z INTEGER NOT NULL, PRIMARY KEY (path, object)
        ) WITHOUT ROWID""",
        "CREATE INDEX code_rooms_by_room ON code_rooms (x, y, z, path)",
        "CREATE INDEX code_rooms_by_object ON code_rooms (object)",
        "ALTER TABLE principles ADD COLUMN imported INTEGER NOT NULL DEFAULT 0",
    ),
}
"""The statements that lead to each format. A new store goes through them too."""

FORMAT = max(MIGRATIONS)

RECORD_TABLES = {"loose", "packs", "events", "counters", "sqlite_sequence"}
CACHE_TABLES = {"goal_vectors"}
"""They do not follow from the record: `fsck` does not compare them, and a repair empties them."""


def schema_of(format_: int) -> str:
    """The script that makes an empty database of that format."""
    steps = [step for number in range(2, format_ + 1) for step in MIGRATIONS[number]]
    return FORMAT_1 + "".join(f"{step};" for step in steps)


SCHEMA = schema_of(FORMAT)
