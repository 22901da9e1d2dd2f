"""Read a YAML file as one tree of text, or else a finding that says why not."""

import yaml

from sigtrack.sources.formats._findings import Findings, quoted, too_long
from sigtrack.sources.formats._values import split_lines
from sigtrack.sources.formats._yaml_tree import LimitError, Node, TreeBuilder

MAX_CHARACTERS = 2_000_000  # sigs.yaml, by far the largest, has 200,000
MAX_LINES = 40_000

_USUAL_CURES = "Indent with spaces, and quote a value that starts with @."


class YamlLoader:
    def __init__(self, findings: Findings, *, exact_keys: bool = False) -> None:
        """`exact_keys` is for a file whose keys are data. `Node.get` is then of no use."""
        self._findings = findings
        self._builder = TreeBuilder(exact_keys=exact_keys)

    def load(self, text: str) -> Node | None:
        if len(text) > MAX_CHARACTERS:
            self._findings.add(too_long(MAX_CHARACTERS))
        elif text.count("\n") > MAX_LINES:
            self._findings.add(too_long(MAX_LINES, "lines"))
        else:
            try:
                root = self._parse(split_lines(text))
            except LimitError as error:
                self._findings.add(f"The file was not read: {error}.")
            except yaml.YAMLError as error:
                cause = getattr(error, "problem", None) or "it holds a character that YAML forbids"
                self._findings.add(f"Not valid YAML: {cause}. {_USUAL_CURES}", line_of(error))
            else:
                for key in self._builder.repeated_keys:
                    message = f"The key {quoted(key.text)} is repeated. Keep one."
                    self._findings.add(message, key.line)
                return root
        return None

    def _parse(self, lines: list[str]) -> Node:
        return self._join(self._builder.build("\n".join(lines), first_line=1))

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


def line_of(error: yaml.YAMLError) -> int | None:
    mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
    return mark.line + 1 if mark else None


def front_matter(text: str, findings: Findings) -> tuple[Node | None, str]:
    """Return the YAML at the top of a page, and the page's text."""
    first, *lines = split_lines(text.lstrip("\ufeff \r\n"))
    if first != "---" or "---" not in lines:
        findings.add("The page does not begin with YAML between two lines of ---.")
        return None, text
    end = lines.index("---")
    return YamlLoader(findings).load("\n".join(["", *lines[:end]])), "\n".join(lines[end + 1 :])
