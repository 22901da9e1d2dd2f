"""Read valid YAML as a tree of text with line numbers.

Scalars stay text, or else `1.30` would become 1.3. The tree is built from the parser's events
because PyYAML's own composer recurses in C, where deep nesting overflows the stack.
"""

from dataclasses import dataclass, field

import yaml

from sigtrack.sources.formats._values import fold_key, storable

MAX_DEPTH = 20
MAX_VALUES = 100_000  # with aliases expanded; sigs.yaml has about 7,000
MAX_TEXT = 4_000_000  # characters, with aliases expanded

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset({"~", "null", "Null", "NULL"})
_MERGE_KEY = "<<"


class LimitError(Exception):
    """The document is more than any real one needs. The message is fit for a finding."""


@dataclass(slots=True)
class Node:
    """A node is a scalar, list or map. Asking one for another's parts gives something empty."""

    line: int = field(compare=False)
    text: str = ""
    items: list["Node"] = field(default_factory=list)
    fields: dict[str, "Node"] = field(default_factory=dict)  # by folded key, unless built exact

    def __bool__(self) -> bool:
        return bool(self.text or self.items or self.fields)

    def get(self, *keys: str) -> "Node":
        """Return the value under the first of these keys that has one."""
        for key in keys:
            if value := self.fields.get(fold_key(key)):
                return value
        return Node(self.line)

    def as_list(self) -> list["Node"]:
        """Return the items that are not empty; a single value counts as a list of one."""
        # Both at once happens only in a salvaged file, when an item has lost its dash.
        itself = Node(self.line, self.text, fields=self.fields)
        return [item for item in (itself, *self.items) if item]

    def as_text(self) -> str:
        """Return the text, even if it was written as a list."""
        return self.text or ", ".join(item.text for item in self.items if item.text)


@dataclass(slots=True)
class _Collection:
    node: Node
    is_map: bool
    anchor: str | None
    size_before: tuple[int, int]
    children: list[Node] = field(default_factory=list)


class TreeBuilder:
    """A builder makes the trees of one file, which share its limits."""

    def __init__(self, *, exact_keys: bool = False) -> None:
        self._exact_keys = exact_keys
        self.repeated_keys: list[Node] = []
        self._values = 0
        self._characters = 0
        self._anchors: dict[str | None, tuple[Node, int, int]] = {}

    def build(self, text: str, first_line: int) -> list[Node]:
        """Return one node for each document, or raise `yaml.YAMLError` or `LimitError`."""
        stack = [_Collection(Node(first_line), False, None, (0, 0))]
        for event in yaml.parse(text, _LOADER):
            line = first_line + (event.start_mark.line if event.start_mark else 0)
            if isinstance(event, yaml.ScalarEvent):
                stack[-1].children.append(self._scalar(event, line))
            elif isinstance(event, yaml.AliasEvent):
                stack[-1].children.append(self._alias(event))
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_DEPTH:
                    raise LimitError(f"it is nested more than {MAX_DEPTH} levels deep")
                is_map = isinstance(event, yaml.MappingStartEvent)
                size = (self._values, self._characters)
                stack.append(_Collection(Node(line), is_map, event.anchor, size))
            elif isinstance(event, yaml.CollectionEndEvent):
                finished = self._close(stack.pop())
                stack[-1].children.append(finished)
        return stack[0].children

    def set_field(self, node: Node, key: Node, value: Node) -> None:
        """When a key repeats, lists are joined; otherwise the last value stands."""
        name = key.text if self._exact_keys else fold_key(key.text)
        earlier = node.fields.get(name)
        if earlier and earlier != value:
            self.repeated_keys.append(key)
            if earlier.items and value.items:
                self._count(len(earlier.items), 0)
                value = Node(earlier.line, items=earlier.items + value.items)
        node.fields[name] = value if value or not earlier else earlier

    def _scalar(self, event: yaml.ScalarEvent, line: int) -> Node:
        is_null = not event.style and event.value in _NULLS
        # Escapes such as "\0" bring back characters that the file itself no longer holds.
        node = Node(line, "" if is_null else " ".join(storable(event.value).split()))
        self._count(1, len(node.text))
        if event.anchor:
            self._anchors[event.anchor] = (node, 1, len(node.text))
        return node

    def _alias(self, event: yaml.AliasEvent) -> Node:
        if event.anchor not in self._anchors:
            raise yaml.YAMLError("undefined alias")
        node, values, characters = self._anchors[event.anchor]
        self._count(values, characters)
        return node

    def _close(self, collection: _Collection) -> Node:
        node, children = collection.node, collection.children
        if collection.is_map:
            for key, value in zip(children[::2], children[1::2], strict=True):
                self.set_field(node, key, value)
            for base in node.fields.pop(_MERGE_KEY, Node(0)).as_list():
                self._count(len(node.fields), 0)
                node.fields = base.fields | node.fields
        else:
            node.items = children
        self._count(1, 0)
        if collection.anchor:
            values, characters = collection.size_before
            size = (self._values - values, self._characters - characters)
            self._anchors[collection.anchor] = (node, *size)
        return node

    def _count(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES:
            raise LimitError(f"it expands to more than {MAX_VALUES:,} values")
        if self._characters > MAX_TEXT:
            raise LimitError(f"it expands to more than {MAX_TEXT:,} characters")
