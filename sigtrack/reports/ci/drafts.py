"""Draft an issue for a failure that has none. It is about those tests and no others."""

from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import quote_plus, urlencode

from django.conf import settings

from sigtrack.domain.ci.issues import WHOLE_NAMES
from sigtrack.domain.ci.jobs import Health
from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.domain.times import format_moment
from sigtrack.reports.ci.failures import Failure

# GitHub refuses an address of more than about 8,000 characters.
_MOST_JOBS, _ROOM_FOR_TESTS = 5, 4_000


@dataclass(frozen=True)
class Draft:
    title: str
    body: str

    @property
    def url(self) -> str:
        query = urlencode({"title": self.title, "body": self.body})
        return f"{GITHUB_URL}/{settings.SIGTRACK.kubernetes.roles.code}/issues/new?{query}"


def draft_of(row: Failure, viewer: str) -> Draft:
    """Address the draft to the SIGs that the tests' tags name, or else to the viewer's."""
    is_flake, jobs = row.health is Health.FLAKY, row.jobs[:_MOST_JOBS]
    verb = "flaking" if is_flake else "failing"
    answers = {
        f"Which jobs are {verb}?": "\n".join(dict.fromkeys(_quoted(x.job or x.tab) for x in jobs)),
        f"Which tests are {verb}?": _tests(row),
        f"Since when has it been {verb}?": format_moment(row.since) if row.since else "Unknown",
        "Testgrid link": "\n".join(job.url for job in jobs),
    }
    sigs = row.sigs or ([] if viewer in (ALL_SIGS, "release") else [viewer])
    commands = [
        f"/kind {'flake' if is_flake else 'failing-test'}",
        *(f"/{sig_label(sig).replace('/', ' ')}" for sig in sigs[:3]),
    ]
    body = "".join(f"### {question}\n\n{answer}\n\n" for question, answer in answers.items())
    name = " ".join((row.tests[0] if len(row.tests) == 1 else row.title).split())[:200]
    return Draft(f"[{verb.capitalize()} Test] {name}", body + "\n".join(commands))


def _tests(row: Failure) -> str:
    if not row.tests:
        unknown = "Unknown: TestGrid names no test."
        return "The job fails, but no test does." if row.fails_before_tests else unknown
    lines = list(map(_quoted, row.tests[:100]))
    sizes = accumulate(len(quote_plus(line, errors="replace")) for line in lines)
    named = lines[: max(sum(size <= _ROOM_FOR_TESTS for size in sizes), 1)]
    if row.tests[len(named) :] and row.is_whole_job and not row.jobs[_MOST_JOBS:]:
        return f"All {len(row.tests)} that TestGrid shows as failing."
    rest = [f"\nAnd {len(row.tests) - len(named)} more."] if row.tests[len(named) :] else []
    return "\n".join([WHOLE_NAMES, *named, *rest])


def _quoted(name: str) -> str:
    """Quote the name as a line of code, since it may hold a mention or a command."""
    return f"- `{' '.join(name.replace('`', ' ').split())[:900]}`"
