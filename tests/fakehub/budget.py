"""GitHub's hourly allowance of points."""

import math
import time
from collections.abc import Callable

POINTS_PER_HOUR = 5000
_HOUR = 3600


class Budget:
    """A budget renews by real elapsed time, because the stand-in's own clock may be frozen."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.limit = POINTS_PER_HOUR
        self.used = 0
        self._clock = clock
        self._renews_at = clock() + _HOUR

    @property
    def remaining(self) -> int:
        return max(0, self.limit - self.used)

    def renew_if_due(self) -> None:
        if self._clock() >= self._renews_at:
            self.used = 0
            self._renews_at = self._clock() + _HOUR

    def reset_at(self, now: int) -> int:
        """Return when the budget renews, on a clock that reads `now`."""
        return now + math.ceil(self._renews_at - self._clock())

    def headers(self, now: int) -> dict[str, str]:
        return {
            "x-ratelimit-limit": str(self.limit),
            "x-ratelimit-remaining": str(self.remaining),
            "x-ratelimit-used": str(self.used),
            "x-ratelimit-reset": str(self.reset_at(now)),
            "x-ratelimit-resource": "graphql",
        }
