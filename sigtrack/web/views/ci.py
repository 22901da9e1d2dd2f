from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.domain.times import format_moment
from sigtrack.reports.ci.failures import Failure
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.triage.similar import similar_issues
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview

_MOST_NAMED = 5  # so that the address stays short enough for GitHub


@page
def ci(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    report = ci_report(context.scope)
    tables, alone = report.failure_tables(), opened(request, report)
    if alone and alone.key not in (table.key for table in tables):
        return context.render_list(report, alone)
    lists = (
        [alone]
        if alone
        else [preview(x, request, 5 if x.key in ("flaky", "stale") else 15) for x in tables]
    )
    lacking = [
        row for shown in lists for row in shown.rows if not row.issues and row.health == "failing"
    ]
    similar = similar_issues([(None, (*row.tests, row.title)[0]) for row in lacking], report.as_of)
    offers = {
        row: {"similar": others, "file_url": _new_issue_url(row, report.sig)}
        for row, others in zip(lacking, similar, strict=True)
    }
    return context.render_report(report, lists=lists, is_alone=alone is not None, offers=offers)


def _new_issue_url(row: Failure, sig: str) -> str:
    def quoted(names: list[str]) -> str:
        """A name may hold a mention or a command."""
        lines = [f"- `{' '.join(x.replace('`', ' ').split())[:250]}`" for x in names[:_MOST_NAMED]]
        rest = len(names) - len(lines)
        return "\n".join([*lines, *[f"- and {rest} more"] * (rest > 0)])

    answers = {
        "Which jobs are failing?": quoted([job.tab for job in row.jobs]),
        "Which tests are failing?": quoted(list(row.tests))
        or "The job fails before any test does.",
        "Since when has it been failing?": format_moment(row.since) if row.since else "Unknown",
        "Testgrid link": "\n".join(job.url for job in row.jobs[:_MOST_NAMED]),
    }
    commands = "/kind failing-test" + (
        "" if sig == ALL_SIGS else "\n/" + sig_label(sig).replace("/", " ")
    )
    body = "".join(f"### {question}\n\n{answer}\n\n" for question, answer in answers.items())
    title = f"[Failing Test] {(row.tests[0] if len(row.tests) == 1 else row.title)[:200]}"
    query = urlencode({"title": title, "body": body + commands})
    return f"{GITHUB_URL}/{settings.SIGTRACK.roles.code}/issues/new?{query}"
