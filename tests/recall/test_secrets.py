import pytest

from fourdmem.render.secrets import masked

TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2"
KEY = "-----BEGIN RSA PRIVATE KEY-----" + "\nMIIEow+/" * 400 + "\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "start", ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "hf_", "xoxb-", "AIza"]
)
def test_keys_with_a_known_start(start):
    assert masked(f"use {start}{TAIL}.") == "use [masked]."


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("id AKIA" + "ABCDEFGH23456789", "id [masked]"),
        ("jwt eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2lnbmF0dXJl ok", "jwt [masked] ok"),
        ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [masked]"),
        ("send Bearer made-up-4711-token.", "send Bearer [masked]."),
        ("postgres://app:hunter@db/shop", "postgres://app:[masked]@db/shop"),
        ("DB_PASSWORD=hunter next", "DB_PASSWORD=[masked] next"),
        ('{"password": "open sesame"}', '{"password": "[masked]"}'),
        ("the password is hunter2.", "the password is [masked]."),
        ("api_key: 'abcd1234'", "api_key: '[masked]'"),
        ("secret = qwertyuiopasdfgh", "secret = [masked]"),
        (f"the token {TAIL}, and token=sk-{TAIL}", "the token [masked], and token=[masked]"),
        (KEY, "-----BEGIN RSA PRIVATE KEY-----[masked]-----END RSA PRIVATE KEY-----"),
    ],
)
def test_credentials_are_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "the bearer token expires, and the password is required",
        "password: required; max_token=4096; token: utf8",
        "token = tokenizer.next_token_or_none",
        "password=$DB_PASSWORD, api_key=os.environ['KEY1']",
        "commit 70f3ad1c1f31b35d4004f92734b4afd6c8fbdecf of sk-learn-contrib-packages-list",
        "https://example.org:8080/a@b",
    ],
)
def test_talk_about_credentials_is_not(text):
    assert masked(text) == text


def test_a_cut_through_a_credential_shows_none_of_it():
    text = f"key sk-{TAIL} end"
    assert (masked(text, 0, 9), masked(text, 12)) == ("key [masked]", "[masked] end")
    assert (masked(text, 0, 4), masked(text, 31)) == ("key ", " end")
    assert masked(KEY, 3000, 3100) == "[masked]"


def test_a_slice_masks_in_both_places_and_cas_does_not(memory, cli, no_model):
    note = memory.store(f"deploy with Bearer {TAIL}")
    for asked in ([], ["deploy"]):
        got = cli("recall", *asked, "--json")
        assert got.json["notes"][0]["text"] == "deploy with Bearer [masked]"
        assert TAIL not in got.out
    assert TAIL in cli("cas", note.oid[:8]).out


@pytest.mark.parametrize(
    ("before", "least"),
    [
        ("password is ", "abc123"),
        ("Password abc, passwd ", "abc123"),
        ("passphrase: ", "123456"),
        ("PASSWORD is ", "123456"),
        ("token=", "abcd123X"),
        ("token ", "abcdefgh1234567X"),
        ("secret: ", "abcdefghijklmnoX"),
        ("secret=", "1234567890123456"),
    ],
)
def test_a_value_is_a_credential_from_a_certain_length(before, least):
    assert masked(f"{before}{least}).") == f"{before}[masked])."
    assert masked(before + least[1:]) == before + least[1:]


@pytest.mark.parametrize(
    "text",
    [
        "password 12345678",
        'the password "prompt" is red',
        "password = hunter",
        "password=None, password=TRUE, password=....",
        "secret is incomprehensibilities",
        "secret: 'nobody knows about this'",
    ],
)
def test_words_after_a_telling_name_are_not_always_its_value(text):
    assert masked(text) == text


def test_a_quoted_value_is_masked_to_its_last_character():
    assert masked("password: \"abcd.\" or password='ab);'") == (
        "password: \"[masked]\" or password='[masked]'"
    )


def test_a_name_inside_a_harmless_value_is_still_read():
    assert masked("token $x,password=hunter") == "token $x,password=[masked]"
    huge = "token $" + "x" * 3000
    assert masked(f"{huge} password=hunter") == f"{huge} password=[masked]"


def test_a_credential_is_found_far_into_a_note_and_from_either_side_of_a_cut():
    text = "word " * 9000 + f"password=hunter and sk-{TAIL} and {KEY}"
    assert masked(text, 45_011, 45_026) == "[masked] and [masked]"
    assert masked(text, 48_000, 48_010) == "[masked]"
    assert masked("password=hunter", 12) == "[masked]"
    assert masked(KEY, 0, 35) == "-----BEGIN RSA PRIVATE KEY-----[masked]"
    assert masked(f"sk-{TAIL},sk-{TAIL}") == "[masked],[masked]"


def test_a_password_in_a_url_is_masked_and_a_stand_in_is_not():
    assert masked("redis://:pw@cache") == "redis://:[masked]@cache"
    assert masked("password=NULL, password=False") == "password=NULL, password=False"
