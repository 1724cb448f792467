import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.correlation import check_packet
from orchestrator.correlation.bounds import BATCH, Bounds
from orchestrator.correlation.builder import build_packet
from orchestrator.correlation.digest import canonical
from orchestrator.correlation.redaction import Redactor
from orchestrator.correlation.trace import FileEvent, SessionTurn, Trace
from volks.config.settings import Settings
from volks.evidence.analyzers import instructions
from volks.llm.provider import estimate_tokens

TAIL = "a1B2c3D4e5" * 3


def clean(text, limit=1_500):
    return Redactor(["/home/ada/shop"], ["known-value"]).clean(text, limit)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fix /home/ada/shop/src/a.py.", "fix src/a.py."),
        ("not /home/ada/shop2/a.py or /home/ada/shop/../b.", "not [path] or [path]."),
        ("log=/var/log/x.log, (/etc/passwd) `~/.ssh/id_rsa`", "log=[path], ([path]) `[path]`"),
        ("in /Users/Jane Doe/a.txt and C:\\Program Files\\App\\b.dll now", "in [path] and [path] now"),
        ("at \\\\server\\share\\x or file:///scratch/x", "at [path] or [path]"),
        ("**/home/bob/x** /scratch/bob/run1 /scratch/a.csv", "**[path] [path] [path]"),
        (f"use sk-ant-{TAIL} or ghp_{TAIL}, AKIA{'A' * 16}", "use [secret] or [secret], [secret]"),
        ('DB_PASSWORD=hunter2 and {"apiKey": "a b"}', 'DB_PASSWORD=[secret] and {"apiKey": [secret]}'),
        ("the password is hunter2 ok", "the password is [secret] ok"),
        ("run --token abc and redis://:p@ss@host", "run --token [secret] and redis://:[secret]@host"),
        (f"curl -u ada:pw with Bearer {TAIL}", "curl -u ada:[secret] with Bearer [secret]"),
        (f"Authorization: Basic {TAIL}", "Authorization: Basic [secret]"),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\nabc\n-----END RSA PRIVATE KEY----- end", "[secret] end"),
        (f"it is known-value, or {TAIL * 2}", "it is [secret], or [secret]"),
        (
            "DB_PASS=abc SECRET_KEY_BASE=abc mysql -uroot -pabc",
            "DB_PASS=[secret] SECRET_KEY_BASE=[secret] mysql -uroot -p[secret]",
        ),
        ("get ?key=abcd1234&sig=abcd1234 'Cookie: a=b; c=d'", "get ?key=[secret]&sig=[secret] 'Cookie: [secret]'"),
        (r"cc -I/home/a/b then\n/home/a/b vscode://file/home/a", r"cc -I[path] then\n[path] vscode://file[path]"),
        ("sqlite:////home/bob/a.db unix:///var/a.sock file://localhost/a/b", "sqlite://[path] unix://[path] [path]"),
        ("""open "/Users/jane doe/tax return.pdf" or 'D:\\my files\\a'""", """open "[path]" or '[path]'"""),
        (
            "'password' => 'a b', token := abc, passwd:\n  hunter2",
            "'password' => [secret], token := [secret], passwd:\n  [secret]",
        ),
        (f"clone https://{TAIL}@example.com/a.git", "clone https://[secret]@example.com/a.git"),
        (f"my key is {'0a' * 16}; AccountKey=abc==;", "my key is [secret]; AccountKey=[secret];"),
        ("Rename a to b, and set the token to hunter2", "Rename a to b, and set the token to [secret]"),
        ("\x1b[31m/tmp/x\x1b[0m\0", "[path]"),
    ],
)
def test_paths_and_secrets_are_redacted_in_mid_sentence(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Add GET /api/users/7/orders and /users/export, and/or https://example.com/home/a/b.html",
        "Rename parse_token in src/tmp/a.py::token to read_token; the password is required",
        "Revert 3f786850e387550fdab836ed7e6dc881de23001b in task-scheduler-with-a-long-name",
        "Sort ./home/a.py and ../tmp/b by ?key=name, then mkdir -p build",
        "Rename the function get_token to get_token_v2, and give it secret: str and api_key=None",
        "Use bearer authentication for the token endpoint",
    ],
)
def test_ordinary_requests_stay_as_they_are(text):
    assert clean(text) == text


def test_a_cut_neither_splits_a_character_nor_uncovers_a_secret():
    assert clean("😀" * 10, 6) == "😀😀…"
    assert clean(f"key sk-{TAIL} and more", 14) == "key [secret] …"


@pytest.mark.parametrize(
    "unit", ["a", "/a", " /", "://a:", "token ", "sk-", "eyJ", "C:\\ A", "a+", "_a1", "rename ", "key ", 'pwd="']
)
def test_a_huge_text_is_cut_without_blowing_up(unit):
    assert len(clean(unit * 1_000_000)) <= 1_500


PIECES = [
    *"/\\ \n.:*~(\0\ud800é😀aC",
    "home",
    "/tmp/",
    "/home/ada/shop/",
    "file:",
    "\x1b[0m",
    "token=",
    "..",
    "x" * 1_490,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=200)
@given(TEXTS, TEXTS, st.sampled_from(["hunk", "blob-delta", "edit-target", "read", "planned"]))
def test_whatever_was_observed_the_packet_is_valid(text, path, kind):
    turn = SessionTurn(text, 1, text, links=[FileEvent(kind, path, text)], commit=("abc", text), artifacts=[text])
    assert check_packet(build_packet(Trace(text, [turn], ["/home/ada/shop"], [text]))) == []


@pytest.mark.parametrize("path", ["文档/home/index.md", "c#/var/a.cs", "routes/$/tmp/a.ts"])
def test_a_file_whose_folder_is_named_like_a_systems_is_kept(path):
    packet = build_packet(Trace("shop", [SessionTurn("s", 1, "Edit it", links=[FileEvent("hunk", path, "1")])]))
    assert ([file["path"] for file in packet["files"]], check_packet(packet)) == ([path], [])


def test_every_cut_is_a_limitation():
    links = [
        FileEvent("read", "read.py"),
        FileEvent("hunk", "a.py", "1"),
        FileEvent("hunk", "a.py", "2"),
        FileEvent("hunk", "b.py", "1"),
    ]
    newest = SessionTurn("s", 2, "pwd=a /tmp/x " + "x " * 800, links=[*links, FileEvent("hunk", "/etc/hosts")])
    trace = Trace("shop", [SessionTurn("s", 1, "old"), newest], limitations=[str(n) for n in range(100)])
    packet = build_packet(trace, Bounds(inputs=1, links=2))
    assert [(unit["path"], unit["summary"]) for unit in packet["changeUnits"]] == [("a.py", "1"), ("b.py", "1")]
    counted = [(text.split()[0], text.split()[-1]) for text in packet["limitations"] if not text.isdigit()]
    assert counted == [
        *(("Texts", "1."), ("Absolute", "1."), ("Likely", "1."), ("Older", "1.")),
        *(("File", "1."), ("File", "2."), ("Further", "43.")),
    ]


def test_a_large_run_fits_the_format_and_its_batch_fits_a_model():
    request = SessionTurn("run", 1, "Rename everything")
    tasks = [
        SessionTurn(f"run/T{n}", 1, "Migrate " * 20, commit=(f"{n:040}", "Migrate"), parent=request) for n in range(25)
    ]
    for n in range(2_500):
        tasks[n % 25].links.append(
            FileEvent("hunk", f"src/package/module_{n}.py", "@@ -10,7 +10,7 @@ 1 added, 1 removed")
        )
    whole, batch = (build_packet(Trace("shop", [request, *tasks]), *bounds) for bounds in ((), (BATCH,)))
    assert check_packet(whole) == check_packet(batch) == []
    assert len(whole["inputs"]) == 26
    assert any(f"first: {2_500 - len(whole['changeUnits'])}." in text for text in whole["limitations"])
    assert set(batch["allowedRefs"]) < set(whole["allowedRefs"])
    assert batch["inputs"][0]["text"] == "Rename everything"
    assert estimate_tokens(instructions(), canonical(batch)) < Settings().context_tokens
