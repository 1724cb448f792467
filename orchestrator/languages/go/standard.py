"""Names that the language and its standard library give a meaning."""

PREDECLARED = frozenset(
    """
    any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string
    uint uint8 uint16 uint32 uint64 uintptr append cap clear close complex copy delete imag len make max min new
    panic print println real recover true false iota nil _
    """.split()  # noqa: SIM905
)
FOUND_AT_RUN_TIME = frozenset(
    {"String", "GoString", "Error", "Unwrap", "ServeHTTP"}
    | {f"{verb}{form}" for verb in ("Marshal", "Unmarshal") for form in ("JSON", "Text", "Binary", "XML", "YAML")}
)
"""Methods that libraries look for, so that the compiler may not notice when one is gone."""
USED_IF_PRESENT = frozenset(
    {"Is", "As", "Format", "Scan", "Value", "WriteTo", "ReadFrom", "Flush", "Hijack", "Timeout", "LogValue"}
)
"""Methods that the standard library looks for too, but whose names often mean something else."""
IN_COMMON_INTERFACES = frozenset(
    {"Read", "Write", "Close", "Seek", "Flush", "Len", "Less", "Swap", "Push", "Pop", "Is", "As", "Format", "Scan"}
    | {"Value", "Set", "Get", "Name", "Open", "Lock", "Unlock", "Done", "Err", "WriteString", "Reset"}
)
