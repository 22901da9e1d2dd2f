"""Look up whose approval pull requests lack, and who could be asked for it."""

from collections.abc import Collection, Mapping

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Files, Ref
from sigtrack.domain.prow import SPEECH
from sigtrack.domain.reviews.approvals import Lacking, lacking_approval
from sigtrack.domain.reviews.suggestions import best_first
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import BEGINNING
from sigtrack.domain.triage.turns import able_to_approve
from sigtrack.reports.scope import Scope
from sigtrack.store.items.by_ref import changed_files, timelines


def lacking_approvals(
    pulls: Collection[ItemAsOf], files: Mapping[Ref, Files], scope: Scope
) -> dict[Ref, Lacking]:
    said = timelines([pull.ref for pull in pulls], SPEECH, BEGINNING, scope.as_of)
    return {
        pull.ref: lacking_approval(
            pull.author,
            said.get(pull.ref, ()),
            files[pull.ref],
            scope.triage.repository(pull.ref.repo).owners,
            ALL_SIGS if pull.ref.repo in scope.selection.own_repos else scope.sig.name,
        )
        for pull in pulls
    }


def approvals(pulls: Collection[ItemAsOf], scope: Scope) -> dict[Ref, tuple[Lacking, str | None]]:
    """Return what each lacks, with someone to ask if nobody who is on it can approve."""
    activity = settings.SIGTRACK.file.activity
    files = changed_files([pull.ref for pull in pulls])
    lacking = lacking_approvals(pulls, files, scope)
    stuck = [pull for pull in pulls if not able_to_approve(pull, lacking[pull.ref], activity)]
    active = scope.triage.last_active({x for pull in stuck for x in lacking[pull.ref].approvers})

    def approver(pull: ItemAsOf) -> str | None:
        if not (people := lacking[pull.ref].approvers):
            return None
        reviewed = {login.lower() for login in pull.snapshot.reviewers}
        present = {login for login in people if login in active} or set(people)
        if len(able := present & reviewed or present) == 1:
            return able.pop()
        repo = scope.triage.repository(pull.ref.repo)
        fits = repo.experience.fits(files[pull.ref].paths or ["OWNERS"], repo.owners)
        return next(iter(best_first(fits, scope.triage.loads, able)), min(able))

    asked = {pull.ref: approver(pull) for pull in stuck}
    return {ref: (each, asked.get(ref)) for ref, each in lacking.items()}
