"""Which jobs and tests an issue is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from sigtrack.domain.ci.jobs import FailingRow, JobState
from sigtrack.domain.items import Item, Ref
from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.rules import Labels
from sigtrack.domain.words import words_of

_LONGEST_READ, _LONGEST_KEPT = 20_000, 3_000
_LINK = re.compile(
    r"(?:https?://[\w.:-]{1,100}|testgrid\.k8s\.io)/([\w.%-]{1,200})/?(?:\?[^\s#]{0,200})?"
    r"#([^\s&<>\"'`\])]{1,300})[^\s<>)]{0,2000}"
)
_HEADING = re.compile(r"^[ \t]*(?:#{1,6} |\*\*)(.{1,200})$", re.MULTILINE)
_JOB_NAME = re.compile(r"[a-z\d]{1,60}(?:[-_.][a-z\d]{1,60}){1,40}")
_PROW_JOB = re.compile(r"/logs/([\w.-]{1,200})|[?&]job=([\w.-]{1,200})")
_ABOUT_TESTS = re.compile(r"fail|flak|broken|\w-\w+-\w", re.IGNORECASE)
_TAG = re.compile(r"\[[^\[\]]{0,80}\](?!\()")
_GO_TEST = re.compile(r"[./]((?:Test|Benchmark|Fuzz)[A-Z_]\S*)$")
_TITLE_PREFIX = re.compile(r"^(?:(?:failing|flaky|flaking|flakes?|e2e|tests?|it) )+")
_FEWEST_WORDS = 5  # of a title that is only part of a test's name


@dataclass(frozen=True)
class Mentions:
    links: tuple[str, ...]  # to tabs, as dashboard#tab
    jobs: tuple[str, ...]  # names that may be a job's or a tab's
    title_words: str
    test_words: str  # of the title, and of where it names its tests


@dataclass(frozen=True)
class FailureIssue:
    ref: Ref
    mentions: Mentions

    def evidence_for(self, job: JobState) -> str | None:
        if str(job.key).lower() in self.mentions.links:
            return "links this tab"
        names = (name.lower() for name in (job.job, job.tab) if name)
        return "names the job" if any(name in self.mentions.jobs for name in names) else None


def issues_by_test(
    rows: Iterable[FailingRow], issues: Sequence[FailureIssue]
) -> dict[str, list[Ref]]:
    """Those that have the test's name, or whose title is a part of it. They keep their order."""
    names = {row.test: _name_of(row) for row in rows}
    with_text, with_title = defaultdict(list), defaultdict(list)
    for place, issue in enumerate(issues):
        with_text[issue.mentions.test_words].append(place)
        with_title[issue.mentions.title_words].append(place)
    found, distinct = defaultdict(set), set(names.values())
    for name, text in _occurrences(distinct, with_text):
        found[name].update(with_text[text])
    for title, name in _occurrences(with_title, distinct):
        found[name].update(with_title[title])
    return {test: [issues[x].ref for x in sorted(found[name])] for test, name in names.items()}


def mentions_of(issue: Item, labels: Labels) -> Mentions | None:
    """None unless it may report a failure."""
    body = HTML_COMMENT.sub("", issue.body[:_LONGEST_READ])
    parts = _HEADING.split(body)
    sections = [(name.lower(), text) for name, text in zip(parts[1::2], parts[2::2], strict=True)]
    jobs, tests = (
        "\n".join(f"{name.partition(':')[2]} {text}" for name, text in sections if asks in name)
        for asks in ("which job", "which test")
    )
    is_labelled = not {*labels.test_failures}.isdisjoint(issue.labels)
    links = [
        f"{unquote(x)}#{unquote(tab).rstrip('.,;:')}".lower() for x, tab in _LINK.findall(body)
    ]
    if not (is_labelled or jobs or tests or "testgrid" in body or _ABOUT_TESTS.search(issue.title)):
        return None
    # A link to a tab means that tab alone, and not its namesakes on other dashboards.
    is_a_report = is_labelled or "testgrid" in body
    named = _LINK.sub(
        " ", f"{issue.title}\n{jobs or (body if is_a_report and not tests else '')}"
    ).lower()
    whole_lines = (line.strip(" \t-*`") for line in _LINK.sub(" ", jobs).lower().splitlines())
    in_prow = (
        name.lower() for pair in _PROW_JOB.findall(jobs or body * is_labelled) for name in pair
    )
    title = _TITLE_PREFIX.sub("", _plain(issue.title))
    return Mentions(
        links=tuple(dict.fromkeys(links))[:100],
        jobs=tuple(
            filter(None, dict.fromkeys((*_JOB_NAME.findall(named), *whole_lines, *in_prow)))
        )[:200],
        title_words=title if len(title.split()) >= _FEWEST_WORDS else "",
        test_words=_plain(f"{issue.title}\n{tests or body}")[:_LONGEST_KEPT],
    )


def _occurrences(phrases: Iterable[str], texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each phrase with each text that has it. Trying every pair takes seconds."""
    by_start = defaultdict(list)
    for phrase in filter(None, phrases):
        by_start[tuple(phrase.split()[:_FEWEST_WORDS])].append(phrase)
    lengths = {len(start) for start in by_start}
    for text in texts:
        words = text.split()
        for length in lengths:
            for start in by_start.keys() & zip(*(words[n:] for n in range(length)), strict=False):
                yield from ((x, text) for x in by_start[start] if f" {x} " in f" {text} ")


def _name_of(row: FailingRow) -> str:
    """Its words. Nothing, if they are too few to tell it by."""
    go_test = _GO_TEST.search(row.name)
    words = _plain(go_test[1] if go_test else row.test)
    return words if not row.is_a_step and (go_test or words.count(" ") >= 2) else ""


def _plain(text: str) -> str:
    """People paste a test's name with some of its tags, or with none."""
    return " ".join(words_of(_TAG.sub(" ", text)))
