"""Finds secrets in a text, by their form or by the word before them."""

import re

SECRET = "[secret]"

_TOKENS = re.compile(
    r"""
      -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY.*?(?:-----END[ A-Z]{0,40}-----|\Z)
    | (?<![A-Za-z0-9_-])(?:
          (?:sk|xox[a-z]|xapp|glpat|pypi|xai)-[\w-]{16,}
        | (?:[sr]k_live|[sr]k_test|whsec|gh[pousr]|github_pat)_\w{16,}
        | (?:hf|npm|gsk)_[A-Za-z0-9]{24,}
        | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
        | eyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*
        # Forty random characters or more. Commit ids have one letter case, and long names have no digits.
        | (?=[\w+]{0,40}\d[\w+]{0,40}\d)(?=[\w+]{0,40}[a-z])(?=[\w+]{0,40}[A-Z])[A-Za-z0-9+]{40,}={0,2}
      )
    | hooks\.slack\.com/services/\S+
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_SECRET_NAME = (
    r"(?:password|passwd|passphrase|pwd|_pass|secret(?:_key_base)?|token|credentials?"
    r"|(?:api|access|account|private|secret|[a-z]_)[ _-]?key)"
)
_SECRET_VALUE = r"""(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"',;&]+)"""
_NO_VALUE = r"\[secret\]|[:=>]|(?:str|string|int|number|bool|bytes|none|null|true|false)(?![^\s,)])"
# Each keeps its first group, which says what the secret was. A match without that group is code, and stays.
_LABELLED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"( (?:-u|--user) [^\s:]{1,200}:)\S+",
        r"(\bmysql\w{0,8} [^\n]{0,200}?(?<= )(?-i:-p))\S+",
        r"([?&](?:key|sig|signature|x-amz-signature)=)[\w%+/=-]{8,}",
        r"(\bcookie: {0,3})[\w.-]{1,100}=[^\s\"';]+(?:; [\w.-]{1,100}=[^\s\"';]+)*",
        r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
        r"(https?://)[\w-]{20,500}(?=@)",
        r"(\bkey(?: is |: | ))(?=[\w+/-]{0,40}\d)(?:[A-Za-z0-9]{32,}|(?-i:(?=\S{0,40}[A-Z]{4}))[\w+/]{40}\b)",
        r"(authorization[\"']?: {0,3}[\"']?(?:\w{1,20} )?|bearer (?![a-z]{1,20}\b))[\w.~+/=-]{12,}",
        rf"({_SECRET_NAME}[\"']? {{0,3}}(?:=>|:=|[:=]) {{0,3}}|--{_SECRET_NAME} )(?!{_NO_VALUE}){_SECRET_VALUE}",
        r"\brename (?:\S{1,200} ){1,4}?to "
        rf"|({_SECRET_NAME}(?: is | was | to | |:\s{{1,9}}))(?=[\"'`]|\S{{0,40}}\d)(?=\S{{6}}){_SECRET_VALUE}",
    )
]


def holds_token(text: str) -> bool:
    return bool(_TOKENS.search(text))


def without_credentials(text: str) -> str:
    text = _TOKENS.sub(SECRET, text)
    for pattern in _LABELLED:
        text = pattern.sub(lambda found: found[1] + SECRET if found[1] else found[0], text)
    return text
