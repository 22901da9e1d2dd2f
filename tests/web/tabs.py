"""A browser's tab without the browser: it keeps a page's forms, and sends them as they were."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.contrib.messages import get_messages

from sigtrack.web.accounts.rates import COUNTS


@dataclass
class Form:
    client: object
    label: str  # of its menu, or else of its button
    action: str
    values: dict = field(default_factory=dict)
    fixed: list = field(default_factory=list)
    options: dict = field(default_factory=dict)

    def send(self, **typed):
        """Return the page that follows, with its message."""
        COUNTS.reset()  # a property test writes faster than a person may
        sent = self.values | typed | {"fixed": self.fixed}
        return Tab(self.client, self.client.post(self.action, sent, follow=True))


class Tab(HTMLParser):
    def __init__(self, client, page):
        super().__init__()
        self.client = client
        self.response = client.get(page, follow=True) if isinstance(page, str) else page
        self.status, self.text = self.response.status_code, self.response.text
        self.message = " ".join(map(str, get_messages(self.response.wsgi_request)))
        self.forms, self.menus = [], []  # a menu is a label, and the address of its form
        self._form = self._field = self._reading = self._menu = self._label = None
        self.feed(self.text)

    def form(self, label, about=""):
        """Find the first with that label whose address or values contain `about`."""
        for name, url in self.menus:
            if name == label and about in url:
                return Tab(self.client, url).forms[0]
        return next(x for x in self.forms if x.label == label and about in f"{x.action}{x.values}")

    def offers(self, label, about=""):
        found = [*self.menus, *((x.label, f"{x.action}{x.values}") for x in self.forms)]
        return any(name == label and about in where for name, where in found)

    def handle_starttag(self, tag, attrs):
        attrs, form, self._reading = dict(attrs), self._form, tag
        if tag == "details":
            self._menu = attrs if "edit" in attrs.get("class", "") else None
        elif tag == "form" and attrs.get("action", "").startswith("/entries/"):
            self._form = Form(self.client, self._label, attrs["action"])
            self.forms.append(self._form)
        elif form and tag == "option":
            form.options.setdefault(self._field, []).append(attrs["value"])
            if "selected" in attrs or len(form.options[self._field]) == 1:
                form.values[self._field] = attrs["value"]
        elif form and attrs.get("name") == "fixed":
            form.fixed.append(attrs["value"])
        elif form and tag in ("input", "textarea", "select"):
            self._field = attrs["name"]
            form.values[self._field] = attrs.get("value", "")

    def handle_data(self, data):
        if self._reading == "summary" and self._menu:
            self._label = data.strip()
            if url := self._menu.get("data-form"):
                self.menus.append((self._label, url))
        elif self._form and self._reading == "textarea":
            self._form.values[self._field] = data.removeprefix("\n")
        elif self._form and self._reading == "button":
            self._form.label = self._form.label or data.strip()

    def handle_endtag(self, tag):
        self._reading = None
        if tag == "form":
            self._form = None
        elif tag == "details":
            self._menu = self._label = None
