"""Secrets go, in every place that they turn up; everything else stays as it was."""

import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathfinder.core.redact import MARK, redact

BASE62 = string.ascii_letters + string.digits
PASSWORD = "hunt" + "er2Zq"


def noise(size, alphabet=BASE62, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=size))


TOKENS = [
    "sk-" + noise(48),
    "sk-" + "ant-api03-" + noise(90, BASE62 + "_-"),
    "sk-" + "or-v1-" + noise(64, "0123456789abcdef"),
    "xox" + "b-1234567890-1234567890123-" + noise(24),
    "gh" + "p_" + noise(36),
    "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gl" + "pat-" + noise(20),
    "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "AS" + "IA" + noise(16, string.ascii_uppercase),
    "AI" + "za" + noise(35),
    "sk" + "_live_" + noise(24),
    "hf" + "_" + noise(34, string.ascii_letters),
    "SG" + "." + noise(22) + "." + noise(43),
    "dop" + "_v1_" + noise(64, "0123456789abcdef"),
    "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + noise(43),
    noise(13) + "/" + noise(7, seed=2) + "+" + noise(18, seed=3),
    "newvendor_" + noise(32, seed=4),
    "sq" + "p_" + noise(40, "0123456789abcdef"),
    "fc" + "-" + noise(32, "0123456789abcdef"),
    "pat" + noise(14) + "." + noise(64, "0123456789abcdef"),
    "HR" + "KU-0276a600-2f22-4d2b-844c-3feb9c5aa108",
    "abc" + "8Q~" + noise(12) + "~" + noise(10, seed=2) + "." + noise(10, seed=3),
    noise(15, seed=5) + "/" + noise(16, seed=6),
]

PLACES = [
    "password=@",
    "pwd=@ next",
    "token=@",
    "export DB_PASSWORD='@'",
    "PGPASSWORD=@ psql",
    "STRIPE_KEY=@",
    "SECRET_KEY_BASE=@",
    "aws_secret_access_key = @",
    "aws configure set aws_secret_access_key @",
    "//registry.example/:_authToken=@",
    '{"password": "@", "user": "bob"}',
    '{\\"clientSecret\\":\\"@\\"}',
    "{'api_key': '@'}",
    "db:\n  password: @\n  port: 1",
    "db:\n  password: |\n    @\n  port: 1",
    "- name: DB_PASSWORD\n  value: @",
    '{"name":"API_TOKEN","value":"@"}',
    "<password>@</password>",
    'api_key: str = "@"',
    'token := "@"',
    'os.environ["API_KEY"] = "@"',
    'os.Setenv("API_TOKEN", "@")',
    "ENV API_KEY @",
    "tool --password @ --verbose",
    "tool --api-key=@",
    "mysql -u root -p@ db",
    "sshpass -p @ ssh host",
    "docker login -u bob -p @",
    "echo @ | docker login --password-stdin",
    "redis-cli -h db -a @ ping",
    "curl -u bob:@ example.org",
    "https://example.org/a?access_token=@&page=2",
    "https://example.org/blob?sv=1&sig=@",
    "Server=db;User Id=sa;Password=@;Encrypt=true",
    "Authorization: Bearer @",
    "curl -H 'Authorization: Basic @'",
    "curl -H 'X-Api-Key: @' example.org",
    "Cookie: theme=dark; sid=@",
    "Set-Cookie: sid=@; HttpOnly",
    "CREATE USER bob IDENTIFIED BY '@';",
    "machine example.org login bob password @",
    "the password is @",
    "Incorrect API key provided: @",
    "  client-key-data: @",
    'secrets: ["@"]',
    'echo "bob:@" | chpasswd',
    "비밀번호: @",
    "SSHPASS=@ sshpass -e ssh host",
    "curl -sSu bob:@ example.org",
    "mysql \\\n  -u root \\\n  -p@",
    "tool --password \\\n  @",
    "twine upload -u __token__ -p @",
    "ssh-keygen -N @ -f id",
    "smbclient -U bob%@ //host/share",
    "redis-server --requirepass @",
    "cargo login @",
    "aws ssm put-parameter --name /db --value @",
    "requests.get(url, auth=('bob', '@'))",
    'user.setPassword("@")',
    'process.env.JWT_SECRET || "@"',
    "API_KEY ?= @",
    "password=b'@'",
    'SECRET_KEY = (\n    "@"\n)',
    "STRIPE_API_KEY_LIVE=@",
    "next=%2F%3Fpassword%3D@",
]

ORDINARY = [
    "commit 394f81f0c1d2e3a4b5c6d7e8f9a0b1c2d3e4f5a6",
    "session 0276a600-2f22-4d2b-844c-3feb9c5aa108",
    "--- PASS: TestResume_LocalLogNewerTimestamp_UserConfirmsOverwrite (0.12s)",
    "task-runner disk-usage sk-learn-is-not-a-key-at-all",
    "failed to get token: context deadline exceeded",
    "SyntaxError: Unexpected token '}'",
    "password authentication failed for user bob",
    "the bearer of bad news has a Bearer token",
    "max_tokens=4096 input_tokens: 12 key=value",
    "token = next_token",
    "    refresh_token: Token | None = None,",
    "secret = base64.b64encode(raw).decode()  # the JWT bearer grant",
    '{"client_secret": client.client_secret}',
    "unexpected token: else",
    "PRIMARY_KEY=id SSH_KEY=~/.ssh/id_rsa",
    "HTTP2ServerTLSConfigV1Beta1 research_20260101_120000_What_Is_WAL",
    "PWD=/home/bob/project",
    "TOKEN=$GITHUB_TOKEN PASSWORD=${DB_PASSWORD}",
    "def login(user: str, password: str) -> Token:",
    "password = getpass.getpass()",
    'api_key = os.environ["API_KEY"]',
    "connect(password=password, token=self.token)",
    "docker run -p 8080:80 image && mkdir -p a/b",
    "git@example.org:team/repo.git https://example.org:8443/@scope/name",
    "Author: Bob <bob@example.org>",
    "--password-file /run/secrets/db",
    "docker run -u 1000:1000 image curl example.org",
    "grep -n token src/lexer2.py",
    "cache_key=394f81f0c1d2e3a4b5c6d7e8f9a0b1c2d3e4f5a6 task-394f81f0c1d2e3a4b5c6d7e8f9a0b1c2",
    'ssh-keygen -N "" -f id && cargo login failed',
    'TOKEN_PATTERN = r"[a-z0-9]+"',
    "toolu_01Q6ZFFLZee7j9gMfcy5jRKS",
    '"integrity": "sha512-' + noise(86) + '=="',
    "/var/folders/xq/9k3j2h1g0000gn/T/TestCondenseSession123/001/file.go",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_token_is_known_by_its_shape(token):
    assert redact(f"got {token}, then stopped") == f"got {MARK}, then stopped"
    assert token[-12:] not in redact(json.dumps(f"line\n{token}"))


@pytest.mark.parametrize("lead", ["Bearer%20", "\\u0022", "\\x1b[32m", "backup_", "v1."])
def test_a_token_is_known_right_after_an_escape_or_a_name(lead):
    assert redact(f"{lead}sk-{noise(32, '0123456789abcdef')}") == lead + MARK


@pytest.mark.parametrize("place", PLACES)
def test_a_password_is_known_by_its_place(place):
    cleaned = redact(place.replace("@", PASSWORD))
    assert MARK in cleaned
    assert PASSWORD[-4:] not in cleaned


@pytest.mark.parametrize(
    "place", ["tool --token @", '{"token": "@"}', "token: @", "APP_KEY=@", "db_pass=@", "DB_PASSWORD_PROD=@"]
)
def test_a_plain_word_is_a_secret_where_its_name_leaves_no_doubt(place):
    assert redact(place.replace("@", "correcthorse")) == place.replace("@", MARK)


@pytest.mark.parametrize("password", [PASSWORD, "p@ss/w0rd#!", "plainword"])
def test_a_url_keeps_its_user_and_host(password):
    assert redact(f"postgres://bob:{password}@db:5432/app") == f"postgres://bob:{MARK}@db:5432/app"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("part", [slice(None), slice(0, 3), slice(2, None)], ids=["whole", "head", "tail"])
def test_a_private_key_goes_even_when_cut(part):
    body = [noise(64, string.ascii_lowercase, seed) for seed in range(3)]
    lines = ["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----"]
    text = "\n".join(["key file:", *lines[part], "(done)"])
    cleaned = redact(text)
    assert cleaned.split() == ["key", "file:", MARK, "(done)"]
    assert cleaned.count("\n") == text.count("\n")


WORDS = st.lists(st.sampled_from([*ORDINARY, "한글", "", "error:"]), max_size=4).map("\n".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(WORDS, st.sampled_from(PLACES), st.text(BASE62, min_size=8, max_size=30), WORDS)
def test_a_secret_goes_whatever_surrounds_it(before, place, value, after):
    secret = f"z9{value}"
    cleaned = redact("\n".join([before, place.replace("@", secret), after]))
    assert secret not in cleaned
    assert cleaned.startswith(before)
    assert cleaned.endswith(after)
    assert redact(cleaned) == cleaned


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["token", "password", "=", ": ", '"', "'", "\\", "\n", "a1", "\ud800", "İ", "|"])
    )
)
def test_any_text_keeps_its_lines(pieces):
    text = "".join(pieces)
    assert redact(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "db.example.com:5432:shop:app:{}",
        "# mine\n*:*:*:postgres:{}\n",
        "echo 'localhost:5432:*:app:{}' >> ~/.pgpass",
        "db:\n  password:\n    {}\n  port: 5432",
        "api_key:\r\n  {}\r\n",
        "token:\n  {} # mine",
    ],
)
def test_pgpass_lines_and_yaml_values_below_their_key_are_redacted(text):
    assert redact(text.format("swordfish")) == text.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "password:\n  type: string",
        "secret:\n  name:\n    a",
        "password:\nuser: app",
        "if not password:\n    raise",
        "fe80:1234:abcd:ef01:2345",
        "a.py:1234:12:error:bad",
    ],
)
def test_what_only_looks_like_those_is_kept(text):
    assert redact(text) == text
