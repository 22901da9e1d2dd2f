"""Read the blog post that announces a release."""

import re

from sigtrack.domain.keps.citations import keps_in_text
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.public_record import Announcement
from sigtrack.domain.releases import Release
from sigtrack.sources.formats._findings import Findings
from sigtrack.sources.formats._markdown import Block, blocks, excess
from sigtrack.sources.formats._note_wording import stages_named
from sigtrack.sources.formats._yaml import front_matter
from sigtrack.sources.formats.parsed import Parsed

_TITLE = re.compile(r"\S+ +v?([1-9]\.\d{1,3}) ?[:\N{EN DASH}\N{EM DASH}(-]")
_TOTAL = re.compile(
    r"release (?:consists?|includes|contains|has)(?: \w+){0,3} (\d{1,3}) enhancements"
)
_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_STABLE_TOTAL = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)})(?: [a-z]+){{1,6}}? stable\b")
_STABLE_LIST = re.compile(r"graduat\w+ to stable(?: \{.*)?", re.IGNORECASE)
_OF_APIS = re.compile(r"^(?:alpha|beta) APIs\b", re.IGNORECASE)  # its subject, and not its stage
_CREDIT = re.compile(r"\b(?:part of|tracked (?:in|by|as))\W+(?:the )?\[?KEP", re.IGNORECASE)


def parse_announcement(text: str) -> Parsed[Announcement]:
    """Read a release's announcement. A sneak peek or any other post gives nothing."""
    findings = Findings()
    if reason := excess(text):
        findings.add(reason)
        return findings.attach_to(None)
    about, body = front_matter(text, Findings())
    title = _TITLE.match(about.get("title").text) if about else None
    prose = " ".join(body.replace("*", "").lower().split())
    total = _TOTAL.search(prose)
    if not (about and title and total) or about.get("draft").text == "true":
        return Parsed(None)
    stable = _STABLE_TOTAL.search(prose, total.end(), total.end() + 300)
    count = stable and (int(stable[1]) if stable[1].isdigit() else _NUMBERS.index(stable[1]))
    stages = _stages(blocks(body))
    if not stages:
        findings.add("It announces a release, but no link to a KEP was found under a stage.")
    return findings.attach_to(Announcement(Release.parse(title[1]), int(total[1]), count, stages))


def _stages(sections: list[Block]) -> dict[int, Stage]:
    """A section is about the stage that its heading names, or else the heading above it."""
    found: dict[int, Stage] = {}
    listed: list[int] = []
    above: list[tuple[int, Stage | None]] = []
    for block in sections:
        above = [(level, stage) for level, stage in above if level < block.level]
        own, inherited = (
            stages_named(_OF_APIS.sub("", block.title)),
            above[-1][1] if above else None,
        )
        stage = inherited or (own[0] if len(own) == 1 else None)
        above.append((block.level, stage))
        if _STABLE_LIST.fullmatch(block.title):
            listed += keps_in_text("\n".join(block.lines))
        elif stage in (Stage.ALPHA, Stage.BETA, Stage.STABLE):
            found |= {kep: stage for kep in _subjects(block) if kep not in found}
    return found | dict.fromkeys(listed, Stage.STABLE)


def _subjects(block: Block) -> tuple[int, ...]:
    """Return the KEPs that the section is about, and not those that it only mentions."""
    text = "\n".join(block.lines)
    crediting = [each for each in text.split("\n\n") if _CREDIT.search(" ".join(each.split()))]
    cited = keps_in_text("\n".join(crediting) or text)
    return cited if crediting or len(cited) == 1 else ()
