import json
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from orchestrator.correlation import packet_digest, read_document
from orchestrator.correlation.digest import canonical
from orchestrator.correlation.packets import PACKET_KIND, PREFIXES
from tests.support.parts import program

JAVASCRIPT = """
const write = (v) => Array.isArray(v) ? "[" + v.map(write) + "]"
  : v instanceof Object ? "{" + Object.keys(v).sort().map((k) => write(k) + ":" + write(v[k])) + "}"
  : JSON.stringify(v);
process.stdout.write(write(JSON.parse(require("fs").readFileSync(0, "utf8"))));
"""
TEXTS = st.text(st.sampled_from('a1"\\/\n\x00\x1f\x7fé\u2028\uffff😀\ud800\udfff'), max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(TEXTS, inner, max_size=5),
)


def test_the_published_vector():
    packet = {"kind": PACKET_KIND, "schemaVersion": 1, "workspace": {"label": "é"}, "packetDigest": "ignored"}
    packet |= {name: [] for name in (*PREFIXES, "allowedRefs", "limitations")}
    assert packet_digest(packet) == "sha256:c6c0e9a30016d6905bff8f71141fc687626bce2f4eb631e676473bacc3e74bad"


def test_canonical_bytes_are_those_of_javascript():
    values = []

    @given(VALUES)
    def collect(value):
        values.append(value)

    collect()
    numbers = f"1.0, -0.0, 1e21, 1e20, 1.5e300, 1e-6, 1e-7, 1.25e-7, 5e-324, 1e400, 9007199254740993, {'9' * 5000}"
    text = f'{{"\\uffff": [{numbers}], "😀": {json.dumps(values)}, "10": 0, "9": null}}'
    node = subprocess.run([program("node"), "-e", JAVASCRIPT], input=text.encode(), capture_output=True)
    assert canonical(read_document(text, "packet")).encode() == node.stdout
