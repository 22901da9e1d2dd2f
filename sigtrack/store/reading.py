"""A reading is the making of one page or report. In it, small facts are asked for only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_answers: ContextVar[dict[object, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def one_reading() -> Iterator[None]:
    """Only for code that writes nothing, as it might not see its own write."""
    outer = _answers.get()
    token = _answers.set({} if outer is None else outer)
    try:
        yield
    finally:
        _answers.reset(token)


def once_per_reading(read: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
    """Outside a reading, every call reads."""

    @wraps(read)
    def remembered(*arguments: *Arguments) -> T:
        if (answers := _answers.get()) is None:
            return read(*arguments)
        if (key := (read, arguments)) not in answers:
            answers[key] = read(*arguments)
        answer: T = answers[key]
        return answer

    return remembered
