"""Read a release's links.md, which names the board on which its KEPs are tracked."""

import re

from sigtrack.domain.keps.projects import BOARD_URL, parse_board
from sigtrack.sources.formats.parsed import Parsed

_SECTION = re.compile(r"^(?=#)", re.MULTILINE)
_OF_THE_KEPS = re.compile(r"enhancements|release ?tracking", re.IGNORECASE)


def parse_links(text: str) -> Parsed[tuple[str, ...]]:
    """Return the KEPs' boards, if any, and not those of bug triage and CI."""
    sections = (x for x in _SECTION.split(text) if _OF_THE_KEPS.search(x.partition("\n")[0]))
    return Parsed(
        tuple(parse_board(x[0]) for each in sections for x in BOARD_URL.finditer(each)), ()
    )
