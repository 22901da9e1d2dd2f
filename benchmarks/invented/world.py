"""The calendar and the names that the invented items and files share."""

from datetime import UTC, datetime
from random import Random

from sigtrack.demo.cycles import CURRENT, CYCLE_DAYS, DAY, DemoRelease

CODE_REPO = "example/orbit"
ENHANCEMENTS_REPO = "example/enhancements"

NOW = datetime(2025, 6, 4, 17, tzinfo=UTC)
CYCLE = DemoRelease.current(NOW)
CYCLES = [CYCLE.of(CURRENT + -back) for back in reversed(range(13))]  # about four years
START = CYCLES[0].start
# Where the extra closed history begins. It ends at START.
LONG_AGO = START - 36 * CYCLE_DAYS * DAY

# With a second SIG on some items, about a fifth carry sig/node.
_SIG_SHARES = {
    "node": 16,
    "api-machinery": 14,
    "apps": 8,
    "network": 8,
    "storage": 8,
    "testing": 8,
    "scheduling": 6,
    "auth": 5,
    "cli": 5,
    "instrumentation": 4,
    "cluster-lifecycle": 4,
    "cloud-provider": 3,
    "release": 2,
    "windows": 2,
    "architecture": 2,
    "scalability": 1,
    "autoscaling": 1,
    "security": 1,
    "etcd": 1,
    "docs": 1,
}
SIGS = list(_SIG_SHARES)
_WORDS = "kubelet pod volume probe lease quota watch cache flaky retry status metric sandbox race"
WORDS = _WORDS.split()
API_FOLDER = "apis"


def some_sig(random: Random) -> str:
    return random.choices(SIGS, list(_SIG_SHARES.values()))[0]


def someone(random: Random) -> str:
    """A few people do most of the work. No real login has an underscore."""
    return f"person_{int(random.expovariate(1 / 80))}"


def words(random: Random, count: int) -> str:
    return " ".join(random.choices(WORDS, k=count))
