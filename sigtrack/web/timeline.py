"""Place a release's deadlines and the shown moment on the strip above a page."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.functional import cached_property
from django.utils.safestring import SafeString

from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.web.templatetags import html, joined

# The rest lie too close together to be named.
_NAMED = {Phase.ENHANCEMENTS_FREEZE: "Enh. freeze", Phase.CODE_FREEZE: "Code freeze"}


@dataclass(frozen=True)
class Timeline:
    deadlines: tuple[Deadline, ...]
    as_of: datetime

    @cached_property
    def next(self) -> Deadline | None:
        return next((each for each in self.deadlines if each.at >= self.as_of), None)

    @property
    def last(self) -> Deadline:
        return self.deadlines[-1]

    @cached_property
    def percent(self) -> float:
        return self._place(self.as_of)

    @property
    def marks(self) -> SafeString:
        return joined(map(self._mark, self.deadlines))

    def _mark(self, deadline: Deadline) -> SafeString:
        x, label = self._place(deadline.at), _NAMED.get(deadline.name)
        done = 'class="done" ' * (deadline.at <= self.as_of)
        circle = f'<circle {done}cx="{x}%" cy="9" r="{4.5 if label else 3}">'
        text = f'<text x="{x}%" y="31">{label}</text>' if label else ""
        pattern = f"{circle}<title>{{}}, {{}}</title></circle>{text}"
        return html(pattern, deadline.name.label, deadline.due)

    def _place(self, moment: datetime) -> float:
        start = self.deadlines[0].at
        return round(min(max((moment - start) / (self.last.at - start), 0), 1) * 100, 1)


def timeline(schedule: Schedule, as_of: datetime) -> Timeline | None:
    has_length = len({deadline.at for deadline in schedule.deadlines}) > 1
    return Timeline(schedule.deadlines, as_of) if has_length else None
