"""Read a release's exceptions.yaml: a flat list under comments, or a list for each freeze."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from statistics import median_low

from sigtrack.domain.keps.citations import keps_in_text, keps_in_title
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Freeze, Verdict
from sigtrack.sources.formats._dates import WrittenDay, find_day
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._values import (
    is_filler,
    match_number,
    pull_requests_in,
    split_lines,
    without_remarks,
)
from sigtrack.sources.formats._yaml_repair import RepairingLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed

_FREEZES = {
    "enhancement": Freeze.ENHANCEMENTS,
    "code": Freeze.CODE,
    "doc": Freeze.DOCS,
    "prr": Freeze.PRR,
    "readiness": Freeze.PRR,
}
_VERDICTS = {
    "approved": Verdict.APPROVED,
    "accepted": Verdict.APPROVED,
    "granted": Verdict.APPROVED,
    "rejected": Verdict.REJECTED,
    "denied": Verdict.REJECTED,
    "declined": Verdict.REJECTED,
    "withdrawn": Verdict.WITHDRAWN,
    "removed": Verdict.WITHDRAWN,
    "reverted": Verdict.WITHDRAWN,
    "pending": Verdict.PENDING,
    "tbd": Verdict.PENDING,
}
_TEMPLATE_ISSUE = "nnnn"
_TEMPLATE_DATE = "yyyy-mm-dd"
_URL = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_LONGEST_REVIEW = timedelta(days=180)


def parse_exceptions(text: str) -> Parsed[tuple[ExceptionRequest, ...]]:
    findings = Findings()
    root = RepairingLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if root.text:
        findings.add("The file is neither a list of requests nor a list for each freeze.")
        return findings.attach_to(None)

    requests = [
        (entry.line, request)
        for entry, freeze in _entries(root, text, findings)
        if (request := _request(entry, freeze, findings))
    ]
    days = [day for _, each in requests for day in (each.requested_on, each.reviewed_on) if day]
    typical_day = median_low(days) if len(days) > 2 else None
    return findings.attach_to(
        tuple(_with_sound_dates(request, typical_day, line, findings) for line, request in requests)
    )


def _entries(root: Node, text: str, findings: Findings) -> Iterator[tuple[Node, Freeze | None]]:
    headings = _freeze_headings(text)
    sections = [("", root.items)] + [(key, node.as_list()) for key, node in root.fields.items()]
    for key, entries in sections:
        for entry in entries:
            if not entry.fields:
                if (not key or "freeze" in key) and not is_filler(entry.as_text()):
                    findings.add("Skipped an entry that has no name and issue.", entry.line)
            elif "freeze" in key:
                yield entry, _freeze_named(key)
            else:
                above = bisect(headings, entry.line, key=lambda heading: heading[0])
                yield entry, headings[above - 1][1] if above else None


def _freeze_headings(text: str) -> list[tuple[int, Freeze | None]]:
    """Return the comments that open a freeze's part of a flat list, with their lines."""
    headings = []
    for number, line in enumerate(split_lines(text.lower()), 1):
        if line.lstrip().startswith("#") and "freeze" in line:
            words = line.strip("#: ").split()
            if "exception" in line or len(words) == 2:
                headings.append((number, _freeze_named(line.partition("freeze")[0])))
    return headings


def _freeze_named(text: str) -> Freeze | None:
    return next((freeze for word, freeze in _FREEZES.items() if word in text), None)


def _request(entry: Node, freeze: Freeze | None, findings: Findings) -> ExceptionRequest | None:
    name, issue = entry.get("name").as_text(), entry.get("issue")
    if issue.text.lower() == _TEMPLATE_ISSUE:
        return None
    kep = _kep(issue, findings)
    if not (name or kep):
        if any(value.as_text() for value in entry.fields.values()):
            findings.add("Skipped an entry that has no name and issue.", entry.line)
        return None
    if freeze is None:
        message = (
            "This request is under none of prrFreeze, enhancementFreeze, codeFreeze and docsFreeze."
        )
        findings.add(message, entry.line)
    thread = _URL.search(entry.get("thread").as_text())
    return ExceptionRequest(
        name=name or f"KEP-{kep}",
        kep=kep,
        freeze=freeze,
        status=_verdict(entry.get("status"), findings),
        requested_on=_day(entry.get("date_requested"), findings),
        reviewed_on=_day(entry.get("date_reviewed"), findings),
        thread=thread[0].rstrip(",)") if thread else None,
        pull_requests=tuple(dict.fromkeys(pull_requests_in(entry.get("pull_requests").as_text()))),
    )


def _kep(node: Node, findings: Findings) -> int | None:
    text = node.as_text()
    if number := match_number(without_remarks(text)):
        return number
    cited = keps_in_text(text) or keps_in_title(text)
    if len(cited) == 1:
        return cited[0]
    # Work that has no KEP links an issue in another repository.
    if cited or not (is_filler(text) or _URL.match(text)):
        findings.add(f"The issue {quoted(text)} is not the number of one KEP.", node.line)
    return None


def _verdict(node: Node, findings: Findings) -> Verdict:
    text = node.as_text()
    word = without_remarks(text).lower().strip("<>.! \u201c\u201d")
    if word not in _VERDICTS and not is_filler(text):
        message = f"{quoted(text)} is not a status. Use approved, rejected, withdrawn or pending."
        findings.add(message, node.line)
    return _VERDICTS.get(word, Verdict.UNKNOWN)


def _day(node: Node, findings: Findings) -> date | None:
    text = node.as_text()
    if is_filler(text) or text.lower() == _TEMPLATE_DATE:
        return None
    written = find_day(text)
    day = written.as_stated() if written else None
    if day is None:
        findings.add(f"{quoted(text)} is not a date. Write it like 2021-07-09.", node.line)
    return day


def _with_sound_dates(
    request: ExceptionRequest, typical_day: date | None, line: int, findings: Findings
) -> ExceptionRequest:
    """A mistyped year would show the verdict a year before the request, or long after."""
    requested, reviewed = request.requested_on, request.reviewed_on
    if not (requested and reviewed) or _is_plausible(requested, reviewed):
        return request
    problem = f"Requested on {requested} but reviewed on {reviewed}"
    if typical_day:
        asked, answered = (WrittenDay.of(day).near(typical_day) for day in (requested, reviewed))
        if asked and answered and _is_plausible(asked, answered):
            findings.add(f"{problem}; read as {asked} and {answered}.", line)
            return replace(request, requested_on=asked, reviewed_on=answered)
    findings.add(f"{problem}; the review's date was left out.", line)
    return replace(request, reviewed_on=None)


def _is_plausible(requested: date, reviewed: date) -> bool:
    return timedelta(0) <= reviewed - requested <= _LONGEST_REVIEW
