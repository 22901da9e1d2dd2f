"""Markdown as the headings and lines that a reader sees. Linear, as anyone can write a README."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_FENCE = re.compile(r"[ \t]*(?:[-*+] )?(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_UNDERLINES = ("===", "---")


@dataclass(slots=True)
class Block:
    """A heading and the lines up to the next one."""

    level: int
    title: str
    lines: list[str] = field(default_factory=list)


def blocks(text: str) -> Iterator[Block]:
    block = Block(0, "")
    for line, may_be_heading in _visible(text):
        if may_be_heading and (heading := _HEADING.match(line)):
            yield block
            block = Block(len(heading[1]), line[heading.end() :].strip(" \t#"))
        elif may_be_heading and _underlines(line, block.lines):
            title = block.lines.pop()
            yield block
            block = Block(1 if line[0] == "=" else 2, title.strip())
        else:
            block.lines.append(line)
    yield block


def _underlines(line: str, before: list[str]) -> bool:
    if not line.startswith(_UNDERLINES) or line.strip("=- ") or not before:
        return False
    # A rule under the last sentence of an answer must not take that answer away.
    is_alone = len(before) == 1 or not before[-2].strip()
    title = before[-1].strip()
    return is_alone and len(title) > 4 and title[0].isalpha() and title[-1] != "."


def _visible(text: str) -> Iterator[tuple[str, bool]]:
    """The lines outside comments, and whether each could be a heading."""
    fence, is_indented, in_comment = "", False, False
    closers = text.count("-->")
    for line in text.split("\n"):
        if "-->" in line:
            closers -= line.count("-->")
        elif in_comment:
            continue
        if fence:
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
                continue
            # A fence left open in a list item ends with the item.
            if not (is_indented and line.startswith("###")):
                yield line, False
                continue
            fence = ""
        shown = line
        if in_comment or "<!--" in line:
            shown, in_comment = _uncommented(line, in_comment)
            in_comment = in_comment and closers > 0
        if ("```" in shown or "~~~" in shown) and (opened := _FENCE.match(shown)):
            fence, is_indented = opened[1], opened.start(1) > 1
        else:
            yield shown, "#" in shown or shown.startswith(_UNDERLINES)


def _uncommented(line: str, in_comment: bool) -> tuple[str, bool]:
    """What shows of the line, and whether it leaves a comment open."""
    shown, position = [], 0
    while (found := line.find("-->" if in_comment else "<!--", position)) >= 0:
        if in_comment:
            position, in_comment = found + 3, False
        elif line[found - 1 : found] == "`":  # quoted as code
            shown.append(line[position : found + 4])
            position = found + 4
        else:
            shown.append(line[position:found])
            position, in_comment = found + 2, True
    return "".join(shown) + ("" if in_comment else line[position:]), in_comment
