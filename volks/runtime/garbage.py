"""How often Python's garbage collector runs in Volks's own processes."""

import gc

_YOUNG_OBJECTS = 200_000


def collect_rarely() -> None:
    """Volks makes millions of objects and few cycles. By default, much of a run goes into looking for them."""
    gc.set_threshold(_YOUNG_OBJECTS, 8, 2)
