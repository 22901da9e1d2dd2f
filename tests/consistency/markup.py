"""HTML as a tree, with the few ways of searching it that the check needs."""

from html.parser import HTMLParser

_VOID = {"br", "hr", "img", "input", "link", "meta", "wbr"}


class Element:
    def __init__(self, tag, attrs=(), parent=None):
        self.tag, self.attrs, self.parent, self.children = tag, dict(attrs), parent, []

    def __getitem__(self, name):
        return self.attrs.get(name) or ""

    def is_a(self, selector):
        """A selector is written as "tr", ".rest", "tr.rest" or "#keps"."""
        tag, _, name = selector.partition(".")
        is_named = tag in ("", self.tag, f"#{self['id']}")
        return is_named and (not name or name in self["class"].split())

    def all(self, selector, outside=()):
        """Yield the descendants that match, without entering any that match `outside`."""
        for child in self.children:
            if isinstance(child, Element) and not any(map(child.is_a, outside)):
                if child.is_a(selector):
                    yield child
                yield from child.all(selector, outside)

    def first(self, selector, outside=()):
        return next(self.all(selector, outside), None)

    def within(self, selector):
        parent = self.parent
        return parent if parent is None or parent.is_a(selector) else parent.within(selector)

    @property
    def text(self):
        parts = (x if isinstance(x, str) else x.text for x in self.children)
        return " ".join(" ".join(parts).split())


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.root = self.open = Element("root")

    def handle_starttag(self, tag, attrs):
        element = Element(tag, attrs, self.open)
        self.open.children.append(element)
        if tag not in _VOID:
            self.open = element

    def handle_endtag(self, tag):
        if tag not in _VOID:
            assert self.open.tag == tag, f"</{tag}> closes <{self.open.tag}>"
            self.open = self.open.parent

    def handle_data(self, data):
        if not data.isspace():
            self.open.children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.root
