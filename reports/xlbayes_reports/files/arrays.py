"""Arrow's arrays as numpy's, and back. Its own `array` and `to_numpy` import pandas wherever they find it."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def as_numpy(array: Any) -> NDArray[Any]:
    """Numbers or booleans. What stands in place of a null is undefined."""
    if pa.types.is_boolean(array.type):
        return as_numpy(array.cast(pa.uint8())).view(np.bool_)
    kind = np.dtype(str(array.type))
    return np.frombuffer(array.buffers()[1], kind, len(array), array.offset * kind.itemsize)


def as_arrow(array: NDArray[Any]) -> Any:
    if array.dtype == np.bool_:
        return as_arrow(array.view(np.uint8)).cast(pa.bool_())
    content = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, content])


def filled_with(blank: float, array: Any) -> NDArray[Any]:
    """Numbers, with `blank` for each null."""
    numbers = as_numpy(array)
    return np.where(as_numpy(array.is_null()), blank, numbers) if array.null_count else numbers


def as_texts(array: Any) -> Any:
    """As a CSV file would spell them, so that one set of rules reads all."""
    if isinstance(array.type, pa.BaseExtensionType):
        return as_texts(array.storage)
    try:
        texts = array.cast(pa.string())
    except pa.ArrowInvalid:  # an ID stored as raw bytes
        texts = pa.array([each and each.hex() for each in array.to_pylist()], pa.string())
    if not texts.null_count:
        return texts
    return texts.fill_null(pa.Array.from_buffers(pa.string(), 1, [None, *[pa.py_buffer(bytes(8))] * 2])[0])


def letters_and_ends(texts: Any) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The bytes of all the texts, and where each starts, followed by where the last ends."""
    ends = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8, ends[-1]), ends


def distinct(array: Any) -> tuple[Any, NDArray[Any]]:
    """Each value once, and each row's position among those."""
    encoded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
    return encoded.dictionary, as_numpy(encoded.indices)


def looked_up(values: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """`values[codes]`, which for two values of a byte each is five times as quick by arithmetic."""
    if len(values) != 2 or values.itemsize != 1:
        return values.take(codes)
    first, second = values.view(np.uint8)
    found: NDArray[np.uint8] = codes.astype(np.uint8) * (first ^ second) ^ first
    return found.view(values.dtype)


def matches(texts: Any, pattern: str) -> NDArray[np.bool_]:
    import pyarrow.compute as pc  # which most files never need

    return as_numpy(pc.match_substring_regex(texts, pattern))
