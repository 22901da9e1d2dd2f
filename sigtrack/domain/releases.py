import re
from functools import lru_cache
from typing import Any, NamedTuple, Self

from pydantic_core import CoreSchema, core_schema

from sigtrack.domain.errors import InputError

_RELEASE = re.compile(
    r"v?(?!0\.0+(?:\.0)?$)(0|[1-9]\d?)\.(\d{1,3})(?:\.0)?", re.IGNORECASE | re.ASCII
)


class Release(NamedTuple):
    """Minor releases compare as numbers, so 1.9 comes before 1.30."""

    major: int
    minor: int

    @classmethod
    @lru_cache(maxsize=1024)
    def match(cls, text: str | None) -> Self | None:
        found = _RELEASE.fullmatch((text or "").strip())
        return cls(int(found[1]), int(found[2])) if found else None

    @classmethod
    def match_kubernetes(cls, text: str | None) -> Self | None:
        """Kubernetes has no 0.x. Where its files have one, it is filler or another project's."""
        return found if (found := cls.match(text)) and found.major else None

    @classmethod
    def parse(cls, text: str) -> Self:
        if release := cls.match(text):
            return release
        raise InputError(f"{text[:40]!r} is not a release. Write it like 1.22 or v1.22.")

    @property
    def milestone(self) -> str:
        """Return its milestone's title. Other spellings, like 1.2.0, are stored as this one."""
        return f"v{self.major}.{self.minor}"

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"

    def __add__(self, minors: int) -> "Release":  # type: ignore[override]
        return Release(self.major, self.minor + minors)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        """Write a release as text in JSON, like "1.22"."""
        text = core_schema.custom_error_schema(
            core_schema.str_schema(),
            "release_type",
            # As a number, 1.30 would be 1.3.
            custom_error_message='must be a release in quotes, like "1.30"',
        )
        parsed = core_schema.no_info_after_validator_function(cls.parse, text)
        return core_schema.no_info_before_validator_function(
            lambda value: str(value) if isinstance(value, cls) else value,
            parsed,
            serialization=core_schema.to_string_ser_schema(),
        )


# The window grew from two minors to three with this kubelet, under a 1.28 control plane.
_FIRST_TO_TRAIL_BY_THREE = Release(1, 25)


def on_every_kubelet(since: Release) -> Release:
    """Return the first control plane whose supported kubelets all have what came in `since`.

    It is a later release, because kubelets may trail the control plane.
    """
    last_without = since + -1
    return last_without + (3 if last_without >= _FIRST_TO_TRAIL_BY_THREE else 2) + 1
