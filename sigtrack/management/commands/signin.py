from typing import Any

from django.core.management import CommandParser
from django.urls import reverse

from sigtrack import clock
from sigtrack.management import base
from sigtrack.store import sign_in_links
from sigtrack.store.site import site_url


def fresh_link(base_url: str) -> str:
    return base_url + reverse("sign-in-link", args=[sign_in_links.issue(clock.now())])


class Command(base.Command):
    help = "Print a link that signs you in to edit every SIG. It works once, within an hour."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, help="on loopback, in place of SIGTRACK_URL")

    def handle(self, *, port: int | None, **_: Any) -> None:
        self.stdout.write(fresh_link(f"http://127.0.0.1:{port}" if port else site_url()))
