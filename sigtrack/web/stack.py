"""Room on the interpreter's stack.

CPython keeps frames in chunks of 16 KB, and gives a chunk back to the system once it is empty. A
loop whose calls happen to cross into a new chunk maps and unmaps memory on each, which can double a
page's time. One large frame gets a chunk twice its size, and all that it calls fits in the rest.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_room(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return work(*args, **kwargs)


with_room.__code__ = with_room.__code__.replace(co_stacksize=2**14)
