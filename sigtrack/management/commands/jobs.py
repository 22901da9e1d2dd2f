from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.jobs.schedule import run_once
from sigtrack.management import base
from sigtrack.publishing.edition import linking_to, parse_site_url
from sigtrack.store import outbox


class Command(base.Command):
    help = "Do what is due for a published site: store reports, and post notices."
    access = base.Access.WRITES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--url", required=True, help="the site to which messages link")

    def handle(self, *, url: str, **_: Any) -> None:
        now, sent_before = clock.now(), {each.key for each in outbox.every_sent()}
        with linking_to(parse_site_url(url), now):
            failures = run_once(now)
        for each in outbox.every_sent():
            if each.key not in sent_before:
                self.stdout.write(f"Sent {each.key}.")
        if failures:
            raise CommandError("\n".join(failures))
