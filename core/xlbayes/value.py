"""The base of everything that a cell can hold as text: distributions and data."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from xlbayes.arrays import Array, Shape, every, map_arrays, shape_of, some, spread_out, take

NUMBER_FORMAT = "%.15g"


class Layout(NamedTuple):
    """A value's text with a placeholder for each number, and those numbers."""

    template: str
    numbers: list[Array]

    def is_finite(self) -> bool:
        return all(every(abs(number) < np.inf) for number in self.numbers)

    def texts(self, size: int) -> list[str]:
        """The template filled in for each of `size` rows."""
        template, numbers = self
        # Adding 0 turns -0 into 0.
        if np.ndarray not in map(type, numbers):
            return [template % tuple([number + 0.0 for number in numbers])] * size
        table = np.empty((size, len(numbers)))
        for column, number in enumerate(numbers):
            table[:, column] = np.ravel(number)
        table = table.ravel() + 0.0
        # Whole numbers, which most are, come out the same and three times quicker as integers.
        if every((table == np.rint(table)) & (abs(table) < 1e15)):
            template, table = template.replace(NUMBER_FORMAT, "%d"), table.astype(np.int64)
        return ("\n".join([template] * size) % tuple(table.tolist())).split("\n")


class Value:
    """Immutable, validated and array-valued: many rows are one object with array parameters.

    A public subclass is spelled in text like its constructor call, under its class name.
    """

    spelled: ClassVar[dict[str, type["Value"]]] = {}
    parameters: ClassVar[tuple[str, ...]] = ()
    # Parameters that are kept under another attribute, since `mean` and `sd` are methods.
    kept_as: ClassVar[dict[str, str]] = {}
    # Parameters that follow the others, keep their names when nested, and are left out when not finite.
    optional: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, abstract: bool = False) -> None:
        cls.parameters = tuple(inspect.signature(cls.__init__).parameters)[1:]
        if not abstract:
            Value.spelled[cls.__name__.lower()] = cls

    def __init__(self) -> None:
        pass

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise AttributeError(f"{type(self).__name__} is immutable")
        self.__dict__[name] = value

    @classmethod
    def spellings(cls) -> tuple[Callable[..., Self], ...]:
        """The constructors that text may call; the first whose parameters fit is used."""
        return (cls,)

    @classmethod
    def unchecked(cls, **attributes: object) -> Self:
        """An instance from attributes that are known to be valid."""
        instance = object.__new__(cls)
        instance.__dict__.update(attributes)
        return instance

    def replaced(self, **attributes: object) -> Self:
        return self.unchecked(**(self.__dict__ | attributes))

    def terms(self) -> dict[str, Any]:
        """The constructor's arguments by name. A tuple is a run of unnamed arguments."""
        return {name: getattr(self, self.kept_as.get(name, name)) for name in self.parameters}

    @property
    def shape(self) -> Shape:
        return shape_of(*self.__dict__.values())

    def mapped(self, change: Callable[[Array], Array]) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__.update({name: map_arrays(part, change) for name, part in self.__dict__.items()})
        return copy

    def layout(self, nested: bool = False) -> Layout:
        """Inside a composite, names are left out: Excel allows an array's cell only 255 characters."""
        pieces: list[str] = []
        numbers: list[Array] = []
        for name, term in self.terms().items():
            for part in term if type(term) is tuple else (term,):
                if isinstance(part, Value):
                    inner = part.layout(nested=True)
                    pieces.append(inner.template)
                    numbers += inner.numbers
                elif isinstance(part, str):
                    pieces.append(part)
                else:
                    if name in self.optional and not some(abs(part) < np.inf):
                        continue
                    named = name in self.optional or not (nested or part is not term)
                    pieces.append(f"{name}={NUMBER_FORMAT}" if named else NUMBER_FORMAT)
                    numbers.append(part)
        kind = type(self).__name__
        return Layout(f"{kind}({', '.join(pieces)})" if pieces else kind, numbers)

    def texts(self, size: int) -> list[str]:
        """The text of each of `size` rows."""
        layout = self.layout()
        texts = layout.texts(size)
        if not self.shape:
            return texts
        # Where an optional parameter is missing, a row has a layout of its own.
        finite = [spread_out(np.isfinite(number), (size,)) for number in layout.numbers]
        for row in np.flatnonzero(~np.all(finite, axis=0)):
            texts[row] = repr(take(self, row))
        return texts

    @classmethod
    def stacked(cls, pieces: Sequence[Self], sizes: Sequence[int]) -> Self:
        """The rows of several values of one family, end to end. Not for composites."""
        names = {name for piece in pieces for name in piece.__dict__}

        def join(parts: Sequence[Any]) -> Any:
            if type(parts[0]) is tuple:
                return tuple(map(join, zip(*parts, strict=True)))
            return np.concatenate(
                [spread_out(part, (size,)) for part, size in zip(parts, sizes, strict=True)]
            )

        return cls.unchecked(**{name: join([getattr(piece, name) for piece in pieces]) for name in names})

    def __repr__(self) -> str:
        shape = self.shape
        return f"<{type(self).__name__} of shape {shape}>" if shape else self.texts(1)[0]
