"""A sequence whose items are read when they are asked for."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

from .errors import InputError

Item = TypeVar("Item")


class LazySequence(Sequence[Item]):
    """It takes negative indices. A slice reads nothing, and no item is kept."""

    def __init__(self, noun: str, read: Callable[[int], Item], indices: range) -> None:
        self._noun, self._read, self._indices = noun, read, indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> "LazySequence[Item]": ...

    def __getitem__(self, index: int | slice) -> "Item | LazySequence[Item]":
        try:
            if isinstance(index, slice):
                return LazySequence(self._noun, self._read, self._indices[index])
            place = self._indices[operator.index(index)]
        except IndexError:
            raise IndexError(f"there is no {self._noun} {index}; there are {len(self)}, "
                             "numbered from 0") from None
        except (TypeError, ValueError):
            raise InputError(f"choose {self._noun}s by a whole number or a slice, "
                             f"not by {index!r:.80}") from None
        return self._read(place)

    def __iter__(self) -> Iterator[Item]:
        return map(self._read, self._indices)

    def __repr__(self) -> str:
        return f"<{len(self)} {self._noun}{'s' * (len(self) != 1)}>"
