"""Read which jobs and tests an issue names in its form, its links and its title."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import unquote, unquote_plus

from sigtrack.domain.ci.jobs import FailingRow
from sigtrack.domain.ci.names import GO_PACKAGE, GO_TEST, SHOULD, SUITE, Fit, Name, name_of
from sigtrack.domain.items import Item, Ref
from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.rules import Labels

# In an issue that sigtrack drafted, whose names are whole, and so the start of no other test's.
WHOLE_NAMES = "<!-- Each line is a test's whole name. -->"

_LONGEST_READ, _LONGEST_LINE, _MOST_KEPT = 20_000, 1_000, 100
_LINK = re.compile(
    r"(?:https?://[\w.:-]{1,100}|testgrid\.k8s\.io)/([\w.%-]{1,200})/?(?:\?[^\s#]{0,200})?"
    r"(?:#((?:[^\s&<>\"`()\[\]]|\([^\s()&]{0,100}\)|\[[^\s\[\]&]{0,100}\]){1,300})[^\s<>)]{0,2000}"
    r"|(?![\w/%-]))"
)
_URL = re.compile(r"\]\(https?://\S*\)|<?https?://\S+")
_HEADING = re.compile(r"^[ \t]*(?:#{1,6} |\*\*(?=[^\n\[]{1,200}$))(.{1,200})$", re.MULTILINE)
_JOB_NAME = re.compile(r"[a-z\d]{1,60}(?:[-_.][a-z\d]{1,60}){1,40}")
_PROW_JOB = re.compile(r"/logs/([\w.-]{1,200})|[?&]job=([\w.-]{1,200})")
_ABOUT_TESTS = re.compile(r"fail|flak|broken|\w-\w+-\w|\[sig-", re.IGNORECASE)
_COMPLAINS = re.compile(r"fail|flak|broken|\bred\b|\bdown\b", re.IGNORECASE)
_TITLE_PREFIX = re.compile(
    r"(?:\[(?!sig-|it\])[^\[\]:]{0,40}\]|(?:failing|failed|flaky|flaking|flakes?|e2e|integration|unit|tests?)\b|[\s:\"'`-])*",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^(?:[\s>*+•`\"'-]|\d{1,2}[.)] |\[[ x]\] |\[FAIL(?:ED)?\])*|[\s*`\"']*$")
_ONE_TEST = re.compile(r"\btest\b(?![\]:])", re.IGNORECASE)
_PLACE_IN_A_LOG = re.compile(r"\s*(?:at:|-) /")
_NEXT_NAME = re.compile(r"(?:[,;]| and) +(?=\[sig-)| \| |^\| | \|$")
_WRAPPED = re.compile(
    r"(?m)^((?!.* should ).*\[sig-.*?)[ \t]*\r?\n[ \t]*(?=\[It\]|should |when |with )"
)
_FILTER_IN_A_LINK = re.compile(r"[?&](?:include-filter-by-regex|test)=([^\s&#<>)]{1,1000})")
_POINTS_ELSEWHERE = re.compile(r"see\b|(?:in the )?title", re.IGNORECASE)
_OTHER_WORK = frozenset({"kind/feature", "kind/cleanup", "kind/documentation"})
_LOOKS_LIKE_A_TEST = re.compile(r"\[It\]|\[[\w-]+: ?\w|\[sig-[\w-]+\].* (?i:should|must|when) ")
_NAMES_NO_TEST = re.compile(
    r"_?(?:all|almost|most|many|multiple|several|various|every\w*|any|none|no|not|n/?a|unknown|\d+"
    r"|(?:the )?(?:whole |entire )?(?:jobs?|cluster|setup)|overall)\b",
    re.IGNORECASE,
)


class IssueSubject(StrEnum):
    TESTS = "tests"
    JOBS = "jobs"  # it names no test
    UNCLEAR = "unclear"  # it names a step of the job, or has words that may be a test's
    OTHER = "other"  # it asks for a feature or the like, and mentions a job in passing


@dataclass(frozen=True)
class Mentions:
    subject: IssueSubject = IssueSubject.UNCLEAR
    tests: tuple[Name, ...] = ()
    links: tuple[str, ...] = ()  # the tabs that it links, as dashboard#tab
    jobs: tuple[str, ...] = ()  # names that may be a job's, a tab's or a dashboard's
    dashboards: tuple[str, ...] = ()  # the dashboards that it links whole, if it names no job


@dataclass(frozen=True)
class FailureIssue:
    ref: Ref
    mentions: Mentions


def mentions_of(issue: Item, labels: Labels) -> Mentions | None:
    """Return what the issue names, or None if it cannot be a report of a failure."""
    body, title = HTML_COMMENT.sub("", issue.body[:_LONGEST_READ]), issue.title[:_LONGEST_LINE]
    parts = _HEADING.split(body)
    sections = [(name, text) for name, text in zip(parts[1::2], parts[2::2], strict=True)]
    jobs, tests, tabs = (
        "\n".join(f"{x.partition(':')[2]}\n{text}" for x, text in sections if asks in x.lower())
        for asks in ("which job", "which test", "testgrid link")
    )
    is_labelled = not {*labels.test_failures}.isdisjoint(issue.labels)
    is_a_report = is_labelled or "testgrid" in body
    if not (is_a_report or jobs or tests or _ABOUT_TESTS.search(title)):
        return None
    # Further down a form, a link is often to a job that passes, for comparison.
    linking = answers if _LINK.search(answers := f"{jobs}\n{tests}\n{tabs}") else body
    found = [(unquote(x).lower().rstrip("."), _tab(tab)) for x, tab in _LINK.findall(linking)]
    links = _first_few(f"{dashboard}#{tab}" for dashboard, tab in found if tab)
    whole = _first_few(dashboard for dashboard, tab in found if not tab)
    # A link to a tab means that tab alone, and not its namesakes on other dashboards.
    answer = _URL.sub(" ", _LINK.sub(" ", jobs)).lower()
    prose = _LINK.sub(" ", body).lower() if is_a_report and not jobs and not tests else ""
    in_prow = [
        x.lower() for pair in _PROW_JOB.findall(jobs or body * is_labelled) for x in pair if x
    ]
    named = [*_JOB_NAME.findall(answer), *in_prow]
    lines = (_BULLET.sub("", line[:_LONGEST_LINE]).lstrip("[") for line in answer.splitlines())
    is_narrower = links or any(not any(x.endswith(name) for x in whole) for name in named)
    is_wide = not is_narrower and (is_labelled or _COMPLAINS.search(title))
    subject, phrases = _tests_in(title, tests, body, is_drafted=WHOLE_NAMES in issue.body)
    is_other_work = not is_labelled and not _OTHER_WORK.isdisjoint(issue.labels)
    return Mentions(
        subject=IssueSubject.OTHER if is_other_work else subject,
        tests=tuple(dict.fromkeys(phrases))[:_MOST_KEPT],
        links=links,
        jobs=_first_few([*named, *lines, *_JOB_NAME.findall(f"{title.lower()}\n{prose}")]),
        dashboards=whole if is_wide else (),
    )


def _tab(fragment: str) -> str:
    tab = unquote(fragment).rstrip(".,;:'").lower()
    return "" if tab == "summary" else tab


def _first_few(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(names)))[:_MOST_KEPT]


def _tests_in(
    title: str, answer: str, body: str, *, is_drafted: bool
) -> tuple[IssueSubject, list[Name]]:
    if is_drafted and (quoted := re.findall(r"^- `(.+)`\s*$", answer, re.MULTILINE)):
        return IssueSubject.TESTS, [replace(name_of(name), least=Fit.EXACT) for name in quoted]
    answered = [line for line in _lines(answer) if _is_a_test(line) or not _names_no_test(line)]
    lines = [
        x for x in answered if not (_POINTS_ELSEWHERE.match(x) or FailingRow(x, None).is_a_step)
    ]
    # The rest of a form has logs, which name many tests, so they count only if it gives none.
    if not lines:
        filters = [unquote_plus(x).replace("\\", "") for x in _FILTER_IN_A_LINK.findall(body)]
        lines = list(filter(_is_a_test, _lines(body))) or filters
    names_tests = any(_is_a_test(x) or "[sig-" in x or GO_PACKAGE.match(x) for x in lines)
    phrases = [name for line in lines for name in _phrases(line)]
    rest = _TITLE_PREFIX.sub("", title, count=1)
    for piece in dict.fromkeys([rest, *re.split(r": (?![^\[]*\])| - |[\"“”]", rest)[1:]]):
        # A title often shortens the name that the body gives in full.
        least = Fit.WHOLE if names_tests else Fit.LIKE
        phrases += (replace(x, is_title=True, least=least) for x in _phrases(piece))
    if functions := [name for name in phrases if name.is_go and name.words and not name.is_title]:
        packages = [name.package for name in phrases if name.is_go and not name.words]
        # Not the package's other tests, nor another package's test of the title's name.
        phrases = [x for x in phrases if x.words and not (x.is_go and x.is_title)]
        phrases += (
            replace(x, package=path) for x in functions if not x.package for path in packages[:5]
        )
    if names_tests or _is_a_test(title) or SHOULD.search(title):
        return IssueSubject.TESTS, phrases
    is_on_one_test = _ONE_TEST.search(title) and not _JOB_NAME.search(title.replace(".", " "))
    return (
        IssueSubject.UNCLEAR if answered or lines or is_on_one_test else IssueSubject.JOBS,
        phrases,
    )


def _lines(text: str) -> Iterator[str]:
    cut_short = "\n".join(line[:_LONGEST_LINE] for line in text.splitlines())
    for whole in _WRAPPED.sub(r"\1 ", cut_short).splitlines():
        line = _BULLET.sub("", whole).replace("\\[", "[").replace("\\]", "]")
        line = _URL.sub("", line.removeprefix("[") if "](http" in line else line)
        for piece in (piece for part in _NEXT_NAME.split(line) for piece in SUITE.split(part)):
            if any(map(str.isalnum, piece)) and not _PLACE_IN_A_LOG.match(piece):
                yield f"[It] {piece.strip()}" if SUITE.search(line) else piece.strip()


def _phrases(text: str) -> Iterator[Name]:
    """Yield each way in which a line may hold a name."""
    before, tag, after = text.partition("[sig-")
    variants = [text, *([tag + after] if before and tag else [])]
    names = [name_of(each) for each in variants]
    if not any(name.is_go for name in names) and not SHOULD.search(text):
        names += map(name_of, GO_TEST.findall(text))
    # A short word alone is a scrap of a log.
    return (
        x for x in names if x.package or x.is_go or len(" ".join(x.words)) > (0 if x.tags else 5)
    )


def _is_a_test(line: str) -> bool:
    return bool(_LOOKS_LIKE_A_TEST.search(line) or GO_TEST.search(line))


def _names_no_test(line: str) -> bool:
    is_a_job = _JOB_NAME.fullmatch(line) and line.count("-") > 1
    return bool(_NAMES_NO_TEST.match(line) or is_a_job or line.endswith(".Overall"))
