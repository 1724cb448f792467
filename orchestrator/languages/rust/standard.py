"""Names of Rust's standard library."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CRATES = _words("std core alloc proc_macro")

PRELUDE = _words("""
    bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize AsMut AsRef Box Clone Copy Default
    DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Into IntoIterator
    Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto
    Unpin Vec drop
""")

TRAIT_METHODS = _words("""
    add add_assign as_mut as_ref bitand bitor bitxor borrow borrow_mut clone cmp default deref deref_mut deserialize div
    drop eq extend flush fmt from from_iter from_str hash index index_mut into into_iter mul mul_assign neg next
    next_back not partial_cmp poll read rem serialize size_hint source sub sub_assign try_from write write_str
""")
"""Operators, loops, macros and libraries call these without naming them."""

COMMON_MEMBERS = TRAIT_METHODS | _words("""
    abs all and and_then any append args as_bytes as_ptr as_slice as_str back build bytes capacity chain chars chunks
    clear cloned code collect contains contains_key copied count create display drain end ends_with entry enumerate err
    exists expect extension file_name fill filter filter_map find finish first flat_map flatten fold for_each front get
    get_mut id insert into_inner is_dir is_empty is_err is_file is_none is_ok is_some iter iter_mut join key keys kind
    last len lines lock map map_err matches max metadata min name new nth offset ok open or output parent parse path
    peek pop position push push_str range recv remove replace reserve reset resize retain rev reverse seek send set skip
    sort spawn split split_at split_off start starts_with status sum swap take to_owned to_string to_vec trim truncate
    unwrap unwrap_or value values wait with_capacity write_all zip
""")
"""A value of unknown type may well have a library's member of such a name."""
