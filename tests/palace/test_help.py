import pytest

PLACE = "a file or folder, a landmark, x,y,z[,w], or a note's id"
BUDGET = "--budget BUDGET tokens, at most"


@pytest.mark.parametrize(
    ("command", "explained"),
    [
        (
            "note",
            ["text the note; - reads stdin", "--kind {good,bad} decide in place of the judge"],
        ),
        ("go", [f"place {PLACE}"]),
        ("step", ["direction n, s, e, w, up or down"]),
        ("mark", ["name none lists the landmarks"]),
        (
            "slice",
            [
                "w -8 to +8; by default the agent's",
                "--epoch YYYY-MM only notes of that month (UTC)",
                "--principle PRINCIPLE only notes close to it: its id, or its words",
                "--echo N only rooms on paths followed N times",
                BUDGET,
            ],
        ),
        ("path save", [f"stops each {PLACE}; none saves the rooms walked since the last path"]),
        ("follow", ["name a saved path", BUDGET]),
        ("principle assert", ["text the rule; - reads stdin"]),
        ("principle retract", ["oid its id, from `principle list`"]),
        (
            "view",
            ["--out FILE by default fourdmem-palace.html; in a repository, a file"],
        ),
    ],
)
def test_help_explains_each_argument(cli, capfdbinary, command, explained):
    with pytest.raises(SystemExit):
        cli(*command.split(), "--help")
    said = " ".join(capfdbinary.readouterr().out.decode().split())
    assert [line for line in explained if f" {line} " not in f"{said} "] == []
