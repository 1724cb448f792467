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

TRAITS = _words("""
    AsMut AsRef Borrow Clone Debug Default Deref DerefMut Deserialize Display Extend From FromIterator FromStr Hash
    IntoIterator Iterator Ord PartialEq PartialOrd Read Serialize TryFrom Write
""")
"""Those whose methods are often called by a path."""

TRAIT_METHODS = _words("""
    add add_assign as_mut as_ref bitand bitor bitxor borrow borrow_mut clone cmp default deref deref_mut deserialize div
    drop eq extend flush fmt from from_iter from_str hash index index_mut into into_iter mul mul_assign neg next
    next_back not partial_cmp poll read rem serialize size_hint source sub sub_assign try_from write write_str
""")
"""Operators, loops, macros and libraries call these without naming them."""

COMMON_MEMBERS = TRAIT_METHODS | _words("""
    abs all and and_modify and_then any append args as_bytes as_deref as_mut_ptr as_mut_slice as_os_str as_path
    as_ptr as_secs as_slice as_str back binary_search buffer build by_ref bytes canonicalize capacity cast chain
    char_indices chars checked_add checked_mul checked_sub chunks chunks_exact clear clone_from cloned code collect
    concat contains contains_key copied copy_from_slice copy_within copysign count count_ones create cycle dedup display
    div_ceil drain encode_utf8 end ends_with entry enumerate eq_ignore_ascii_case err error exists expect expect_err
    extend_from_slice extension file_name fill filter filter_map find finish first flat_map flatten fold for_each front
    get get_mut get_or_insert_with get_unchecked get_unchecked_mut id insert into_boxed_slice into_boxed_str into_bytes
    into_inner into_mut into_owned into_vec is_alphanumeric is_ascii is_ascii_alphabetic is_ascii_alphanumeric
    is_ascii_digit is_dir is_empty is_err is_file is_finite is_none is_ok is_some is_some_and is_subset is_whitespace
    iter iter_mut join key keys kind last last_mut leading_zeros len len_utf8 lines lock map map_err map_or matches max
    metadata min name new next_power_of_two nth offset ok ok_or ok_or_else open or or_default or_else or_insert output
    parent parse path peek peekable pop pop_front position push push_back push_str range read_to_end recv remove repeat
    replace reserve reserve_exact reset resize retain rev reverse rfind rposition saturating_add saturating_mul
    saturating_sub seek send set set_len shrink_to_fit skip sort sort_by sort_by_key sort_unstable spawn splice split
    split_at split_at_checked split_at_mut split_first split_off split_once start starts_with status strip_prefix
    subsec_nanos sum swap swap_remove take take_while to_ascii_lowercase to_ascii_uppercase to_be_bytes to_bits
    to_le_bytes to_lowercase to_mut to_ne_bytes to_owned to_str to_string to_string_lossy to_vec trailing_zeros trim
    trim_start_matches truncate try_fold try_for_each try_insert unsigned_abs unwrap unwrap_err unwrap_or
    unwrap_or_default unwrap_or_else valid_up_to value values wait windows with_capacity with_extension wrapping_add
    wrapping_mul wrapping_sub write_all zip
""")
"""A value of unknown type may well have a library's member of such a name."""
