import random
import string

import pytest

from fourdmem.render.secrets import masked, masked_object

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


HIDDEN = [
    "DB_PASS={password}",
    "export PGPASSWORD={password} && psql",
    "MYSQL_PWD={password}",
    "Server=db;User Id=sa;Pwd={password};Encrypt=yes",
    "mysqldump -h db -u root -p{password} shop",
    "curl -s -u admin:{password} localhost",
    "curl --user 'admin:{password}' localhost",
    "sshpass -p {password} ssh box",
    "docker login -u ci -p {password} registry.test",
    "redis-cli -h cache -a {password} ping",
    "tool --password {password} --verbose",
    "password: ${password}!",
    'PASSWORD="${password}!"',
    'password = "({password}"',
    "**Password:** {password}",
    "password: `{password}`",
    "| password | {password} |",
    "<password>{password}</password>",
    '{{\\"password\\": \\"{password}\\"}}',
    "{{'dbPassword': '{password}'}}",
    'password: str = "{password}"',
    'client.setPassword("{password}")',
    "- name: DB_PASSWORD\n  value: {password}",
    "CREATE USER app IDENTIFIED BY '{password}';",
    "ALTER ROLE app WITH PASSWORD '{password}';",
    "machine host.test login me password {password}",
    "postgres://app:a/{password}@db/x",
    "amqp://app:{password}@x@queue:5672",
    "the password for the staging box is {password}.",
    "I changed the password to {password} today",
    "数据库密码是{password}，别告诉别人",
    "ADMIN_PASSWORD_STAGING={password}",
    "AWS_SECRET_ACCESS_KEY=/{key}",
    "SECRET_KEY_BASE={key}",
    "STRIPE_KEY={key}",
    "API_TOKEN_PROD={key}",
    'os.environ["SERVICE_API_KEY"] = "{key}"',
    "//registry.test/:_authToken={key}",
    "the API key is `{key}`",
    "X-Api-Key: {key}",
    "Cookie: theme=dark-mode; session={key}",
    "https://host.test/a?sv=1&sig={key}&x=1",
    "https://{key}@host.test/repo.git",
    '{{"password": "abcd\\"{password}"}}',
    "AUTH_PASSWORD={password}",
    "SESSION_SECRET={password}",
    "SECRET_KEY = 'insecure-{password}'",
    "define('DB_PASSWORD', '{password}');",
    '{{"name": "DB_PASSWORD", "value": "{password}"}}',
    "<key>password</key><string>{password}</string>",
    'requests.get(url, auth=("admin", "{password}"))',
    'password = os.getenv("DB_PASSWORD", "{password}")',
    "process.env.DB_PASSWORD || '{password}'",
    "password=SecretStr('{password}')",
    'if password == "{password}":',
    'variable "db_password" {{ default = "{password}" }}',
    "login: admin / {password}",
    "user admin, pass {password}",
    "Use {password} as the password for staging",
    "The admin password has been reset to {password}",
    "the password that Ana gave me was, I think, Qz7{password}!",
    "Password (staging): {password}",
    "password: |\n  {password}\nuser: a",
    "password\t{password}",
    "requirepass {password}",
    "echo '{password}' | sudo -S apt update",
    "echo {password} | docker login -u ci --password-stdin",
    "htpasswd -b .htpasswd admin {password}",
    "keytool -list -storepass {password}",
    "unzip -P {password} a.zip",
    "twine upload -u me -p {password} dist/*",
    "curl https://host.test \\\n  -u admin:{password}",
    "tool --client-secret {password}",
    "sqlplus scott/{password}@db",
    "root:{password}@tcp(db:3306)/shop",
    "ftp://me@mail.test:{password}@host",
    "db:5432:shop:app:{password}",
    "CREATE USER app IDENTIFIED BY {password};",
    "user,password\nana,x\nadmin,{password}",
    "| user | password | role |\n|---|---|---|\n| admin | `{password}` | all |",
    "aws configure set aws_secret_access_key {key}",
    "npm config set //registry.test/:_authToken {key}",
    "gh secret set API_KEY --body {key}",
    "wandb login {key}",
    "Authorization: {key}",
]


@pytest.mark.parametrize("form", HIDDEN)
def test_a_credential_is_masked_however_it_is_written_and_only_once(form):
    dice = random.Random(form)
    for _ in range(20):
        password = "".join(dice.choices(string.ascii_letters, k=8)) + str(dice.randrange(10, 99))
        key = "".join(dice.choices(dice.choice([string.hexdigits, "0123456789abcdef"]), k=40))
        shown = masked(form.format(password=password, key=key))
        assert "[masked]" in shown and password[2:8] not in shown and key[2:12] not in shown
        assert masked(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "tokenizer pad token: <pad>",
        "Reset the password 2026-05-15 at noon",
        "max_token=4096abc12",
        "Lean: token := Token.mk2",
        "PWD=/home/ana/shop2 and password_file=/run/secrets/db1",
        "the password hashing algorithm is argon2id",
        "the password for staging is expired",
        "The password is case-sensitive.",
        "mysql -u root -p shop, or mysql -p$DB_PASSWORD",
        "docker run -p 8080:80 -u 1000:1000 image",
        "cache_key=user_profile_version_2, and the primary key is customer_id",
        "second pass: 1234ms; tests pass: test_login_2fa",
        "def login(password: str, token: Optional[str] = None): password = request.form.get('p')",
        "token_count=12345678 and PASSWORD_MIN_LENGTH=12",
        "password: ${{ secrets.DB_PASSWORD }}, password: <your password>",
        "http://localhost:3000/@ana and git@host.test:team/repo.git",
        'fields = ["password", "username", "token", "sha256sum"]',
        "BasicAuth(username=username, password=password), private_key: Ed25519PrivateKey,",
        'from_tiktoken("cl100k_base")',
        "the password goes through OAuth2PasswordBearer and PBKDF2WithHmacSHA256",
        "Fixed the password reset in 70f3ad1c; login: see src/auth2.py:120",
        "argon2id is the password hasher, and login works with Python3",
        "3fa9c2d1 asks for a password:\n70f3ad1c The form has two fields.",
        'echo "$TOKEN" | docker login -u ci --password-stdin',
        "| user | password |\n|---|---|\n| ana2024 | required |",
        "docker run --name mongo -p 27017:27017 image; sshpass -e ssh -p 2222 box",
        "pytest tests/login -p no:xdist; docker login host && mkdir -p build",
        "openssl req -new -key server2.key; mongod -port 27017; zipinfo a.zip",
    ],
)
def test_ordinary_text_stays_readable(text):
    assert masked(text) == text


def test_no_reply_shows_a_credential(memory, cli, no_model):
    secret = "hunter2hunter2"
    said = [
        cli("goal", f"rotate password={secret} today"),
        cli("mark", f"password={secret}"),
        cli("principle", "assert", f"log in with password={secret}"),
        cli("fact", "learn", "db", "password", secret),
        cli("fact", "learn", "db_password", "is", secret, "--json"),
        cli("go", f"password={secret}-and-more"),
        cli("store", "use", f"password={secret}"),
        cli(f"password={secret}"),
        cli("fact", "who", "password", secret[:-1], "--json"),
        cli("fact", "learn", "root password", "is_set_to", secret),
    ]
    oid = memory.store(f"password={secret}", kind="good").oid
    for words in ("goal", "goals", "status", "mark", "look", "list", "recall", "principle list"):
        said += [cli(*words.split()), cli(*words.split(), "--json")]
    for words in (
        "list",
        "ask db password",
        "contradict db password",
        "learn db password x --replace",
    ):
        said += [cli("fact", *words.split()), cli("fact", *words.split(), "--json")]
    assert [ran.out + ran.err for ran in said if secret in ran.out + ran.err] == []
    assert secret in cli("cas", oid).out and secret in cli("export").out


@pytest.mark.parametrize(
    ("fact", "shown"),
    [
        (("db", "password", 'a"b c9xyzzy'), "[masked]"),
        (("db", "password", "abc"), "[masked]"),
        (("db", "password", "long words " * 40), "[masked]"),
        (("db", "password_is", "open-sesame"), "[masked]"),
        (("db password", "staging", "hunter22"), "[masked]"),
        (("db", "password", "$DB_PASSWORD"), "$DB_PASSWORD"),
        (("password", "policy", "strict-rotation"), "strict-rotation"),
        (("password", "length", "12"), "12"),
    ],
)
def test_a_facts_object_is_read_with_its_names(fact, shown):
    assert masked_object(*fact) == shown


def test_the_reply_masks_nothing_more_than_the_slice_whose_tokens_were_counted(memory, no_model):
    memory.goal("check the password:\nrequirements")
    memory.store("In settings, the password is configurable, and password=os.environ['P'] too")
    texts = {memory.recall(budget=budget).text for budget in range(24, 64)}
    assert len(texts) > 3 and [text for text in texts if masked(text) != text] == []


def test_a_long_value_is_judged_by_its_start():
    assert masked("token=" + "ab_c1" * 200_000 + " end") == "token=[masked] end"


def test_a_slices_notes_are_masked_too(memory, no_model):
    memory.store(f"deploy with Bearer {TAIL}")
    assert [note.text for note in memory.recall().notes] == ["deploy with Bearer [masked]"]
