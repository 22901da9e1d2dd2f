from typing import Any

from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.store.items.rebuild import apply_privacy, rebuild_derived


class Command(base.Command):
    help = "Derive every item's history again from its stored timeline."

    def handle(self, **_: Any) -> None:
        apply_privacy()
        self.stdout.write(f"Rebuilt the history of {counted(rebuild_derived(), 'item')}.")
