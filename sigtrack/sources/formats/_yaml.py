"""A forgiving YAML loader: a mistake costs at most the key or list item that it is in."""

import json
import re
from collections.abc import Iterator

import yaml

from sigtrack.sources.formats._findings import Findings, quoted, too_long
from sigtrack.sources.formats._values import split_lines
from sigtrack.sources.formats._yaml_tree import MAX_DEPTH, LimitError, Node, TreeBuilder

MAX_CHARACTERS = 2_000_000  # sigs.yaml, by far the largest, has 200,000
MAX_LINES = 40_000

_INDENT = re.compile(r"^[ \t]*(?:-[ \t]+)?")
_NO_CONTENT = re.compile(r" *+(?:#.*)?|---|\.\.\.")
_BARE_KEY = re.compile(r" *+([\w-]++) *+:(?: ++#.*)?")
_ANY_KEY = re.compile(r" *+[\w-]++:(?: |$)")
_KEY_AND_SCALAR = re.compile(r" *+[\w-]++: ++[^#&|>[{]")
_FIRST_KEY_OF_ITEM = re.compile(r" *+- ++([\w-]++):(?: |$)")
_LINE = re.compile(r"( *+(?:- ++)?)(?:([\w-]++):(?!//) *+)?(.*?)( #[^\"']*+)?")
_MAX_MENDED_LINE = 1000


def load_yaml(text: str, findings: Findings, *, exact_keys: bool = False) -> Node | None:
    """All the file's documents as one tree, or None if it is beyond the limits.

    `exact_keys` is for a file whose keys are data, such as patterns. `Node.get` is then of no use.
    """
    if len(text) > MAX_CHARACTERS:
        findings.add(too_long(MAX_CHARACTERS))
        return None
    if text.count("\n") > MAX_LINES:
        findings.add(too_long(MAX_LINES, "lines"))
        return None
    lines = [_without_tab_indent(line) for line in split_lines(text)]
    try:
        return _Loader(lines, findings, exact_keys=exact_keys).load()
    except LimitError as error:
        findings.add(f"The file was not read: {error}.")
        return None


class _Loader:
    def __init__(self, lines: list[str], findings: Findings, *, exact_keys: bool) -> None:
        self._lines = lines
        self._findings = findings
        self._exact_keys = exact_keys
        self._builder = TreeBuilder(exact_keys=exact_keys)

    def load(self) -> Node:
        try:
            root = self._join(self._builder.build("\n".join(self._lines), first_line=1))
        except yaml.YAMLError as error:
            self._builder = TreeBuilder(exact_keys=self._exact_keys)
            content = [i for i, line in enumerate(self._lines) if not _NO_CONTENT.fullmatch(line)]
            root = self._salvage(content, depth=0)
            if not self._findings:
                self._findings.add("Not valid YAML. Check the indentation.", _line_of(error))
        for key in self._builder.repeated_keys:
            self._findings.add(f"The key {quoted(key.text)} is repeated. Keep one.", key.line)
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

    def _join(self, parts: list[Node]) -> Node:
        parts = [part for part in parts if part]
        if len(parts) == 1:
            return parts[0]
        joined = Node(parts[0].line if parts else 1)
        # YAML lets a list stand at the indent of its key, so items belong to the key above.
        list_owner = joined
        for part in parts:
            list_owner.items.extend(part.items)
            for name, value in part.fields.items():
                self._builder.set_field(joined, Node(part.line, name), value)
                list_owner = joined if value.text else joined.fields[name]
        return joined


def _line_of(error: yaml.YAMLError) -> int | None:
    mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
    return mark.line + 1 if mark else None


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
