"""Read the SIGs and working groups in the community repository's sigs.yaml."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sigtrack.domain.items import REPO_NAME
from sigtrack.domain.sigs import (
    WG_PREFIX,
    Meeting,
    Monthly,
    Sig,
    Subproject,
    description_key,
    match_sig,
    topic_words,
)
from sigtrack.domain.urls import is_http_url
from sigtrack.sources.formats._dates import find_clock, find_day
from sigtrack.sources.formats._findings import Findings
from sigtrack.sources.formats._values import match_login, match_weekday
from sigtrack.sources.formats._yaml import YamlLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats._zones import find_zone
from sigtrack.sources.formats.parsed import Parsed

_EVERY_WEEKS = {
    re.compile(r"weekly|every week\b"): 1,
    re.compile(r"bi[- ]?weekly|fortnightly|every (?:other|second|two|2) weeks?\b"): 2,
    re.compile(r"(?:on )?alternat(?:e|ing) (?:weeks|\w+days)\b"): 2,
    re.compile(r"every (?:third|three|3) weeks?\b"): 3,
    re.compile(r"every (?:fourth|four|4) weeks?\b"): 4,
}
_ALTERNATES = re.compile(
    r"\b(?:(?:alternat|interleav|rotat)\w+(?: (?:every|other|[\w-]*week\w*|\w+days?)){0,3} with"
    r"|(?:opposite|off|alternate)[ -]weeks? (?:of|from|to)|opposite(?: of| to| from)?)"
    r" (.+?)(?= (?:start\w*|since|at|on)\b| - |[,;.]|$)"
)
_NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_NTH |= {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_NTH_WEEKDAY = re.compile(rf"\b({'|'.join(_NTH)}) (\w+day)")
_SIDE_MEETING = re.compile(r"triage|scrub|office hours|subproject|\b(?:apac|asia|ci)\b")
_MAIN_MEETING = re.compile(r"\b(?:main|regular)(?: sig| wg)? meeting")
# A description with nothing but these and the SIG's name is of no special topic.
_GENERIC_WORDS = frozenset({"sig", "wg", "bi", "weekly", "biweekly", "meeting"})
_ANY_SUBPROJECTS = frozenset({"subproject", "community", "office", "hours", "sync"})
# An OWNERS file deeper in a repository gives the subproject only that folder.
_OWNERS = re.compile(
    rf"https?://(?:raw\.githubusercontent|(?:www\.)?github)\.com/({REPO_NAME.pattern})"
    r"/(?:blob/|tree/|raw/)?(?:refs/heads/)?[^/]+/(?:(.{1,300})/)?OWNERS",
    re.ASCII | re.IGNORECASE,
)


def parse_sigs(text: str) -> Parsed[tuple[Sig, ...]]:
    findings = Findings()
    root = YamlLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if not root.get("sigs"):
        findings.add("The file has no list under the key sigs.")
        return findings.attach_to(None)

    sigs: dict[str, Sig] = {}
    entries = [(each, "") for each in root.get("sigs").as_list()]
    entries += [(each, WG_PREFIX) for each in root.get("workinggroups").as_list()]
    for entry, prefix in entries:
        name = match_sig(entry.get("dir", "label", "name").text)
        name = name and prefix + name.removeprefix(prefix)
        if name is None:
            findings.add("Skipped a SIG that has no dir such as sig-node.", entry.line)
        elif name in sigs:
            findings.add(
                f"Skipped a second entry for {'' if prefix else 'sig-'}{name}.", entry.line
            )
        else:
            sigs[name] = _sig(name, entry)
    return findings.attach_to(tuple(sigs.values()))


def _sig(name: str, entry: Node) -> Sig:
    leadership = entry.get("leadership")
    people = leadership.get("chairs").as_list() + leadership.get("tech_leads").as_list()
    logins = (match_login(person.text or person.get("github").text) for person in people)
    own = sorted(_meetings(entry), key=lambda meeting: _rank(meeting, name))
    return Sig(
        name=name,
        title=entry.get("name").text or name.removeprefix(WG_PREFIX),
        leads=tuple(dict.fromkeys(filter(None, logins))),
        meetings=(*own, *_of_subprojects(entry, name, own)),
        subprojects=tuple(map(_subproject, entry.get("subprojects").as_list())),
        stakeholders=tuple(
            filter(None, (match_sig(x.text) for x in entry.get("stakeholder_sigs").as_list()))
        ),
    )


def _subproject(node: Node) -> Subproject:
    links = (_OWNERS.fullmatch(link.text) for link in node.get("owners").as_list())
    owners = tuple(dict.fromkeys((found[1].lower(), found[2] or "") for found in links if found))
    repos = tuple(repo for repo, folder in owners if not folder)
    return Subproject(node.get("name").text, repos, owners)


def _meetings(owner: Node) -> list[Meeting]:
    return [_meeting(node) for node in owner.get("meetings").as_list() if node.fields]


def _of_subprojects(entry: Node, sig: str, own: list[Meeting]) -> Iterator[Meeting]:
    """Yield the subprojects' meetings. A description that could be another's gains the name."""
    found = [
        replace(meeting, subproject=name)
        for node in entry.get("subprojects").as_list()
        if (name := node.get("name").text)
        for meeting in sorted(_meetings(node), key=lambda meeting: _rank(meeting, sig))
    ]
    uses = Counter(description_key(meeting.description) for meeting in (*own, *found))
    for meeting in found:
        said = meeting.description
        is_plain = uses[description_key(said)] > 1 or topic_words(said, sig) <= _ANY_SUBPROJECTS
        named = f"{meeting.subproject}: {said or 'Meeting'}"
        yield replace(meeting, description=named) if is_plain else meeting


def _meeting(node: Node) -> Meeting:
    zone = find_zone(node.get("tz").text)
    frequency = node.get("frequency").text.lower()
    start = re.search(r"\b(?:start\w*|since|from)\b.*", f"{node.get('day').text} {frequency}")
    first = find_day(start[0]) if start else None
    if first and not first.year and (year := re.search(r"\b20\d\d\b", frequency)):
        first = replace(first, year=int(year[0]))  # "2019 start date: Jan. 11th"
    call, notes = (node.get(key).text for key in ("url", "archive_url"))
    partner = _partner(node)
    weeks = next((n for form, n in _EVERY_WEEKS.items() if form.match(frequency)), None)
    monthly = _monthly(frequency, node.get("day").text.lower())
    if partner and not monthly and weeks in (None, 1):  # "weekly" is then said of the pair
        weeks = 2
    return Meeting(
        description=node.get("description").text,
        weekday=match_weekday(node.get("day").text),
        starts=find_clock(node.get("time").text),
        zone=zone.name if zone else None,
        every_weeks=weeks,
        anchor=first.as_stated() if first else None,
        monthly=monthly,
        url=call if is_http_url(call) else None,
        notes_url=notes if is_http_url(notes) else None,
        alternates_with=partner,
    )


def _partner(node: Node) -> str | None:
    texts = (node.get(key).text.lower()[:500] for key in ("frequency", "day", "description"))
    return next((found[1] for found in map(_ALTERNATES.search, texts) if found), None)


def _monthly(frequency: str, day: str) -> Monthly | None:
    if not re.search(r"(?<!bi-)\bmonthly|\b(?:the|every|each|once a) month\b", frequency):
        return None
    found = _NTH_WEEKDAY.search(f"{frequency} {day}")
    return Monthly(_NTH[found[1]], match_weekday(found[2])) if found else Monthly()


def _rank(meeting: Meeting, sig: str) -> tuple[bool, bool, int]:
    """Rank the main meeting lowest. The file sorts meetings by description and marks none."""
    description = meeting.description.lower()
    words = set(re.findall(r"\w+", description.partition("(")[0]))
    topic = words - _GENERIC_WORDS - set(sig.split("-"))
    return (
        bool(_SIDE_MEETING.search(description)),
        not _MAIN_MEETING.search(description),
        len(topic),
    )
