"""How often a process looks for garbage.

The code, the library and all terms last as long as the process, so a search mostly walks over what
will stay.
"""

import atexit
import gc

_ALLOCATIONS_IN_A_COMMAND = 100_000  # between two collections
_ALLOCATIONS_IN_A_WORKER = 10_000  # few enough to be still in the processor's cache
_COLLECTIONS_PER_SECOND_LOOK = 1000  # at what has survived one


def collect_as_a_command() -> None:
    gc.set_threshold(_ALLOCATIONS_IN_A_COMMAND)
    atexit.register(gc.freeze)


def collect_as_a_worker() -> None:
    gc.freeze()  # all that was loaded and warmed up before the fork
    gc.set_threshold(_ALLOCATIONS_IN_A_WORKER, _COLLECTIONS_PER_SECOND_LOOK)
