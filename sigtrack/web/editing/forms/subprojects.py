"""This form sets the dates and the plan of a subproject's release."""

from django import forms

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import Ref
from sigtrack.domain.schedule import Phase
from sigtrack.domain.subprojects.plans import listed_items
from sigtrack.domain.times import format_day
from sigtrack.store.subprojects import plans
from sigtrack.web.editing.forms.base import EntryForm
from sigtrack.web.editing.forms.fields import DayField, RefField

_MOST_DAYS_AHEAD = 2 * 366


class _IssueField(RefField):
    """A bare number is an issue of the form's own repository."""

    widget = forms.TextInput(attrs={"placeholder": "123, or its address"})

    def to_python(self, value: object) -> Ref | None:
        text = str(value or "").strip().removeprefix("#")
        is_bare = text.isascii() and text.isdigit() and len(text) < 10 and int(text)
        return Ref("", int(text)) if is_bare else super().to_python(text)


class ReleasePlanForm(EntryForm):
    kind = "release_plan"
    action, noun = "Set the dates or the plan", "release’s plan"
    edits = ("code_freeze", "day", "plan")

    repo = forms.CharField()
    release = forms.CharField()
    code_freeze = DayField(label="Code freeze, Anywhere on Earth", required=False)
    day = DayField(label="Release day", required=False)
    plan = _IssueField(label="The issue that lists the work", required=False)

    @property
    def subject(self) -> str:
        return f"{self.given('repo')} {self.given('release')}"

    def content_values(self) -> dict[str, object]:
        values = super().content_values()
        if issue := values.get("plan"):
            if issue.repo not in ("", str(values.get("repo")).lower()):
                raise InputError(f"The plan must be an issue of {values.get('repo')}.")
            values["plan"] = issue.number
        return values

    def check(self, said: entries.ReleasePlan) -> None:
        if not self.scope.project.is_subproject:
            raise InputError(f"{said.repo} goes by Kubernetes’ schedule.")
        if not self.knows(said.release):
            raise InputError(f"No tag, milestone or plan of {said.repo} names {said.release}.")
        if not (said.code_freeze or said.day or said.plan or self.given("opened_on")):
            raise InputError("Give a date, or the number of the issue that lists the work.")
        self._check_days(said)
        if said.plan:
            if not (issue := plans.issue(Ref(said.repo, said.plan))):
                raise InputError(f"#{said.plan} is no issue of {said.repo} that has been read.")
            if not listed_items(issue.body, said.repo):
                raise InputError(f"#{said.plan} lists no issue or pull request of {said.repo}.")

    def _check_days(self, said: entries.ReleasePlan) -> None:
        releases = self.scope.subproject_releases
        began = releases.schedule_of(said.release).get(Phase.CYCLE_START)
        tag = releases.tags.get(said.release)
        if last := tag.at.date() if tag else said.day:
            if said.code_freeze and said.code_freeze > last:
                raise InputError(f"Code freeze cannot be after the release, on {format_day(last)}.")
            if said.day not in (None, last) and "day" in self.changed_data:
                raise InputError(f"{said.release} was tagged on {format_day(last)}.")
        for day in filter(None, (said.code_freeze, said.day)):
            if began and began.at <= self.as_of and day < began.date:
                start = f"The cycle of {said.release} began on {format_day(began.date)}."
                raise InputError(f"{start} {format_day(day)} is too early. Check the date.")
            if (day - self.as_of.date()).days > _MOST_DAYS_AHEAD:
                raise InputError(f"{format_day(day)} is over two years away. Check the date.")
