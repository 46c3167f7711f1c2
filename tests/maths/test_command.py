import pytest

from fourdmem.caller import Caller
from fourdmem.verbs.math_verify import math_verify
from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.maths import process


def check(cli, *words, **settings):
    return cli("harness", "math-verify", *words, **settings)


@pytest.mark.parametrize(
    ("gold", "answer", "out", "code"),
    [("1/2", "0.5", "true\n", 0), ("1/3", "0.5", "false\n", 1), ("-\\pi", "-pi", "true\n", 0)],
)
def test_it_prints_the_verdict_alone(cli, gold, answer, out, code):
    ran = check(cli, "--gold", gold, "--answer", answer)
    assert (ran.out, ran.err, ran.code) == (out, "", code)


def test_json_says_what_was_parsed(cli):
    ran = check(cli, "--gold", "4", "--answer", "-", "--json", stdin=b"So \\boxed{4}.\r\n")
    assert ran.json == {"verdict": "true", "reason": "", "parsed": {"gold": "4", "answer": "4"}}


def test_an_unreadable_gold_is_bad_input(cli):
    ran = check(cli, "--gold", "", "--answer", "4")
    assert (ran.out, ran.code) == ("error\n", 2)
    assert ran.err == "fourdmem: the gold cannot be read: it is empty\n"


def test_a_time_out_is_undecided(cli):
    ran = check(cli, "--gold", "5", "--answer", "9^9^9^9", "--timeout", "0.1")
    assert (ran.out, ran.err, ran.code) == ("timeout\n", "fourdmem: undecided after 0.1 s\n", 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--gold 1", "give both --gold and --answer, or --batch FILE"),
        ("--gold - --answer -", "only one of --gold and --answer can read stdin"),
        ("--batch - --gold 1", "--batch takes the place of --gold and --answer"),
        ("--gold 1 --answer 1 --jobs 2", "--jobs and --scheduler go with --batch"),
        ("--batch - --jobs 0", "--jobs must be from 1 to 256"),
        ("--batch - --jobs 257", "--jobs must be from 1 to 256"),
        ("--gold 1 --answer 1 --scheduler x", "--jobs and --scheduler go with --batch"),
        ("--batch - --timeout 86401", "--timeout must be above 0 and at most 86,400 seconds"),
        ("--batch - --timeout 0", "--timeout must be above 0 and at most 86,400 seconds"),
        ("--batch missing.jsonl", "cannot read missing.jsonl: No such file or directory"),
    ],
)
def test_bad_usage_gets_one_line(cli, words, message):
    ran = check(cli, *words.split())
    assert (ran.out, ran.err, ran.code) == ("", f"fourdmem: {message}\n", 2)


def test_the_verb_gives_a_reason_only_where_nothing_was_decided():
    replies = [math_verify(Caller("mcp"), gold="4", answer=answer) for answer in ("4", "5", "")]
    assert [reply.text for reply in replies] == [
        "true",
        "false",
        "error: the answer cannot be read: it is empty",
    ]


@pytest.mark.parametrize(
    ("words", "limit"), [("", 5.0), ("--timeout 0.5", 0.5), ("--timeout 86400", 86400.0)]
)
def test_the_time_limit_reaches_the_worker(cli, monkeypatch, words, limit):
    monkeypatch.setattr(process, "check_in_worker", lambda *a: Verdict(Outcome.TIMEOUT, f"{a[1:]}"))
    ran = check(cli, "--gold", "x", "--answer", "y", *words.split())
    assert (ran.out, ran.err, ran.code) == ("timeout\n", f"fourdmem: ('y', {limit})\n", 3)


def test_help_explains_every_option(cli, capfdbinary):
    with pytest.raises(SystemExit):
        check(cli, "--help")
    shown = " ".join(capfdbinary.readouterr().out.decode().split())
    assert (
        "--gold G the right answer; - reads stdin"
        " --answer A an answer or a whole response; - is stdin"
        " --or-gold G another answer that is right; may be repeated"
        " --rel-tol R by what share of the gold a number may be off: 0.01 is 1%"
        " --choice V the value of option A; repeat it for B, C and so on"
        " --timeout SECONDS for each check (5)"
        " --batch FILE check JSON Lines of {id, gold, answer}; - is stdin"
        " --jobs N workers for a batch (one a core)"
        " --scheduler ADDRESS run the batch on this Dask cluster "
    ) in shown + " "
