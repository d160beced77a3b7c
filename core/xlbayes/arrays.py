"""The array types of the core, and how rows are picked out of anything made of arrays."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import numpy.typing as npt

# One row travels as a numpy scalar: it runs the same code as an array, at a tenth of the cost.
# numpy's types cannot say "an array or a scalar", nor follow one through arithmetic; hence the Any.
Array: TypeAlias = npt.NDArray[Any] | Any
Numbers: TypeAlias = npt.ArrayLike
Shape: TypeAlias = tuple[int, ...]
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])
# A short mask is searched quicker as bytes.
_SHORT, _BOOL = 2000, np.dtype(bool)
_IS_QUIET = ContextVar("is_quiet", default=False)

# Until it has freed one large block, Linux's allocator returns each working array to the system, and fetching
# it again takes as long as the arithmetic does. See M_MMAP_THRESHOLD in mallopt(3).
np.empty(2_000_000)


def floats(values: Numbers) -> Array:
    """A float array, or a numpy scalar for a single number."""
    if type(values) is np.float64:
        return values
    return np.float64(values) if type(values) is float else np.asarray(values, dtype=np.float64)[()]


def some(mask: Any) -> bool:
    """`np.any`, without its microseconds of overhead."""
    if not isinstance(mask, np.ndarray):
        return bool(mask)
    return 1 in mask.tobytes() if mask.size < _SHORT and mask.dtype is _BOOL else bool(np.count_nonzero(mask))


def every(mask: Any) -> bool:
    """`np.all`, without its microseconds of overhead."""
    if not isinstance(mask, np.ndarray):
        return bool(mask)
    if mask.size < _SHORT and mask.dtype is _BOOL:
        return 0 not in mask.tobytes()
    return bool(np.count_nonzero(mask) == mask.size)


def choose(mask: Any, if_true: Any, if_false: Any) -> Array:
    """`np.where`, except that a scalar mask picks a whole side, without broadcasting it."""
    if isinstance(mask, np.ndarray):
        return np.where(mask, if_true, if_false)
    return floats(if_true if mask else if_false)


def map_arrays(item: Item, change: Callable[[Array], Array]) -> Item:
    """Apply `change` to every array inside `item`. Scalars stand for all rows and stay as they are."""
    result: Any = item
    if isinstance(item, np.ndarray):
        result = change(item) if item.ndim else item
    elif isinstance(item, tuple):
        result = tuple([map_arrays(part, change) for part in item])
    elif mapped := getattr(item, "mapped", None):
        result = mapped(change)
    return result  # type: ignore[no-any-return]  # A cast would cost a call.


# numpy makes arrays to find this, which takes longer than a sum of small ones.
_broadcast = lru_cache(maxsize=256)(np.broadcast_shapes)


def shape_of(*items: object) -> Shape:
    """The shape to which the arrays inside `items` broadcast."""
    whole: Shape = ()
    for item in items:
        shape = shape_of(*item) if type(item) is tuple else getattr(item, "shape", ())
        if shape and shape != whole:
            whole = _broadcast(whole, shape) if whole else shape
    return whole


def flatten(item: Item, shape: Shape) -> Item:
    """`item` broadcast to `shape` and laid out as one run of rows."""
    return map_arrays(item, lambda array: spread_out(array, shape))


def row_numbers(shape: Shape) -> Array:
    """Kept beside parameters, they tell any selection of rows where to look in a cache that all share."""
    return np.arange(math.prod(shape)).reshape(shape)[()]


def take(item: Item, rows: Any) -> Item:
    """The chosen rows of a flat `item`."""
    return map_arrays(item, lambda array: array[rows])


def spread_out(values: Any, shape: Shape) -> Array:
    """A flat array with one entry for each place in `shape`, even from a scalar."""
    array = np.asarray(values)
    return (array if array.shape == shape else np.full(shape, array)).reshape(-1)


def patch(values: Any, mask: Any, compute: Callable[..., Array], *context: object) -> Array:
    """`values`, but with `compute(*context)` in the rows of `mask`. Only those rows are computed."""
    if not some(mask):
        return floats(values)
    shape = shape_of(values, mask, *context)
    if not shape:
        return floats(floats(compute(*context)).flat[0])
    result = np.full(shape, values, dtype=np.float64)
    rows = slice(None) if every(mask) else spread_out(mask, shape).nonzero()[0]
    result.reshape(-1)[rows] = compute(*map_arrays(context, lambda array: spread_out(array, shape)[rows]))
    return result


def quiet(function: Function) -> Function:
    """Silence numpy's warnings: infinities are ordinary values here, and NaN is checked on the way out."""

    @np.errstate(all="ignore")
    def outermost(*arguments: Any, **named: Any) -> Any:
        token = _IS_QUIET.set(True)
        try:
            return function(*arguments, **named)
        finally:
            _IS_QUIET.reset(token)

    @wraps(function)
    def quietly(*arguments: Any, **named: Any) -> Any:
        # Silencing again would take a tenth of a simple call.
        return (function if _IS_QUIET.get() else outermost)(*arguments, **named)

    return cast(Function, quietly)
