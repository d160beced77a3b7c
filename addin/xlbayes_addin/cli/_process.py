"""What spares the command's own process a sixth of a short job's time, at its start and at its exit."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader


class _OnFirstUse:
    """scipy copies every name of numpy, and so would import its Fortran wrapper and its test tools."""

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in ("numpy.f2py", "numpy.testing") else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


@contextmanager
def whole_process() -> Iterator[None]:
    """Around all that the process does, before numpy is imported."""
    sys.meta_path.insert(0, _OnFirstUse())
    # A virtual machine takes several times as long to supply huge pages, and most arrays are used just once.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Nearly all that a command builds lasts until it ends, so collecting it is wasted time.
    gc.set_threshold(200_000)
    # Threads that read a file need Python only for moments, and would wait 5 ms for each behind an import.
    sys.setswitchinterval(1e-4)
    status = 1
    atexit.register(lambda: _exit_at_once(status))  # registered first, it runs after every other handler
    try:
        yield
    except SystemExit as end:
        status = int(end.code or 0)
        raise
    status = 0


def _exit_at_once(status: int) -> None:
    """Python would first take apart each module and object, which the system frees anyway."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
