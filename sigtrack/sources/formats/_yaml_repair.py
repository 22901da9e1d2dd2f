"""Read invalid YAML as its author meant it. No check guards the exception files."""

import json
import re
from collections.abc import Iterator

import yaml

from sigtrack.sources.formats._findings import quoted
from sigtrack.sources.formats._yaml import YamlLoader, line_of
from sigtrack.sources.formats._yaml_tree import MAX_DEPTH, Node, TreeBuilder

_INDENT = re.compile(r"^[ \t]*(?:-[ \t]+)?")
_NO_CONTENT = re.compile(r" *+(?:#.*)?|---|\.\.\.")
_BARE_KEY = re.compile(r" *+([\w-]++) *+:(?: ++#.*)?")
_ANY_KEY = re.compile(r" *+[\w-]++:(?: |$)")
_KEY_AND_SCALAR = re.compile(r" *+[\w-]++: ++[^#&|>[{]")
_FIRST_KEY_OF_ITEM = re.compile(r" *+- ++([\w-]++):(?: |$)")
_LINE = re.compile(r"( *+(?:- ++)?)(?:([\w-]++):(?!//) *+)?(.*?)( #[^\"']*+)?")
_MAX_MENDED_LINE = 1000


class RepairingLoader(YamlLoader):
    """A mistake costs at most the key or list item that it is in."""

    def _parse(self, lines: list[str]) -> Node:
        self._lines = [_without_tab_indent(line) for line in lines]
        try:
            return self._join(self._builder.build("\n".join(self._lines), first_line=1))
        except yaml.YAMLError as error:
            self._builder = TreeBuilder()
            content = [i for i, line in enumerate(self._lines) if not _NO_CONTENT.fullmatch(line)]
            root = self._salvage(content, depth=0)
            if not self._findings:
                self._findings.add("Not valid YAML. Check the indentation.", line_of(error))
            return root

    def _salvage(self, rows: list[int], depth: int) -> Node:
        """Read each block of these rows on its own."""
        parts = []
        for block in self._blocks(rows):
            key = _BARE_KEY.fullmatch(self._lines[block[0]])
            if key and depth < MAX_DEPTH:
                value = self._salvage(block[1:], depth + 1)
                part = Node(block[0] + 1)
                self._builder.set_field(part, Node(part.line, key[1]), value)
                parts.append(part)
            else:
                parts.append(self._read_or_mend(block))
        return self._join(parts)

    def _blocks(self, rows: list[int]) -> Iterator[list[int]]:
        block: list[int] = []
        for row in rows:
            if block and _starts_new_block(self._lines[row], self._lines[block[0]]):
                yield block
                block = []
            block.append(row)
        if block:
            yield block

    def _read_or_mend(self, block: list[int]) -> Node:
        first_line = block[0] + 1
        lines = self._lines[block[0] : block[-1] + 1]
        node = self._read(lines, first_line)
        if node is not None and not node.text:
            return node
        mended = [self._mend(line) for line in lines]
        node = self._read(mended, first_line)
        if node is None or node.text:
            start = quoted(lines[0].strip())
            self._findings.add(f"Skipped the part from {start}: it is not valid YAML.", first_line)
            return Node(first_line)
        for number, (before, after) in enumerate(zip(lines, mended, strict=True), first_line):
            if before != after:
                message = f"Not valid YAML. It was read as {after.strip()[:120]}"
                self._findings.add(message, number)
        return node

    def _mend(self, line: str) -> str:
        """Quote the value afresh, which cures stray commas, colons, quotes and a bare `@`."""
        parts = _LINE.fullmatch(line) if len(line) <= _MAX_MENDED_LINE else None
        if not parts:
            return line
        indent, key, value, comment = parts.groups("")
        alone = self._read([line], first_line=1)
        if alone is not None and not (key and alone.text):
            return line
        value = json.dumps(value.strip("\"', "), ensure_ascii=False)
        return f"{indent}{key}: {value}{comment}" if key else f"{indent}{value}{comment}"

    def _read(self, lines: list[str], first_line: int) -> Node | None:
        try:
            return self._join(self._builder.build("\n".join(lines), first_line))
        except yaml.YAMLError:
            return None


def _starts_new_block(line: str, block_start: str) -> bool:
    if _indent(line) <= _indent(block_start):
        return True
    # A key or list item that was indented too far must not take its neighbour down with it.
    if _KEY_AND_SCALAR.match(block_start) and _ANY_KEY.match(line):
        return True
    this, that = _FIRST_KEY_OF_ITEM.match(line), _FIRST_KEY_OF_ITEM.match(block_start)
    return bool(this and that and this[1] == that[1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _without_tab_indent(line: str) -> str:
    return _INDENT.sub(lambda indent: indent[0].expandtabs(2), line) if "\t" in line else line
