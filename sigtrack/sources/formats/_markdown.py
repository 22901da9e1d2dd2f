"""Markdown as the headings and lines that a reader sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_LINES = 40_000

# Only headings are wanted, and what can hide one.
_MARKDOWN = MarkdownIt("zero").enable(["heading", "lheading", "fence", "code", "hr", "list"])
_MARKDOWN.disable("inline")
_COMMENT = re.compile(r"(?<!`)<!--.*?-->", re.DOTALL)


@dataclass(slots=True)
class Block:
    """A heading and the lines up to the next one."""

    level: int
    title: str
    lines: list[str]


def blocks(text: str) -> Iterator[Block]:
    # A comment that is never closed would send the search to the end, once for each opening.
    closed, end, rest = re.sub(r"\r\n?", "\n", text).replace("\0", "").rpartition("-->")
    lines = (_COMMENT.sub("", closed + end) + rest).split("\n")
    block, start = Block(0, "", []), 0
    for token, title in pairwise(_tokens(lines)):
        # A rule under the last sentence of an answer must not take that answer away.
        is_sentence = token.markup in ("-", "=") and title.content.endswith(".")
        if token.type == "heading_open" and token.map and not is_sentence:
            block.lines = lines[start : token.map[0]]
            yield block
            block, start = Block(int(token.tag[1]), title.content, []), token.map[1]
    block.lines = lines[start:]
    yield block


def _tokens(lines: list[str]) -> list[Token]:
    """A fence that is never closed is a slip, and the sections after it are still written."""
    tokens = _MARKDOWN.parse("\n".join(lines))
    last = tokens[-1] if tokens else None
    if last and last.type == "fence" and last.map and last.markup not in lines[last.map[1] - 1]:
        return _MARKDOWN.parse("\n".join([*lines[: last.map[0]], "", *lines[last.map[0] + 1 :]]))
    return tokens
