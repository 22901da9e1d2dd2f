"""Delete all that was read of a repository, wherever it went."""

from datetime import datetime
from typing import NamedTuple

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.stored import Forgotten
from sigtrack.exports.redaction import without_repo
from sigtrack.store import forgotten, meeting_reports, models, notices, outbox, sources
from sigtrack.store.cache import Version, writing
from sigtrack.store.items import visibility
from sigtrack.store.items.save import batched
from sigtrack.store.keps import projects
from sigtrack.store.subprojects.git import locations, source_name
from sigtrack.sync.git.subprojects import mirror_of
from sigtrack.sync.github import unpolled


class Forgot(NamedTuple):
    items: int
    files: int
    reports: int  # that listed it
    is_public: bool  # if so, those reports were left as they were


def forget(repo: str, now: datetime) -> Forgot:
    if repo in (*sources.polled_repos(), *locations()):
        raise InputError(
            f"{repo} is still polled, and would be fetched again. "
            "Take it out of the settings, and restart sigtrack first."
        )
    source = models.Source.objects.filter(kind=models.Source.Kind.GITHUB, name=repo)
    # An earlier release's `forget` left words in the index, and nothing but this status to show it.
    is_half_done = repo not in forgotten.times() and repo in visibility.found()
    if not (source.exists() or is_half_done or repo in unpolled.held()):
        raise NotFoundError(f"Nothing is held of {repo}. Status lists the repositories.")
    is_public = unpolled.is_confirmed_public(repo)
    with writing(Version.DATA):
        items, reports = models.Item.objects.filter(repo=repo), 0
        titles = dict(items.values_list("number", "title"))
        for report in meeting_reports.listing(repo):
            reports += 1
            if not is_public:
                meeting_reports.rewrite(without_repo(report, repo, titles))
        projects.clear_titles(titles)
        ids = list(items.values_list("pk", flat=True))
        for batch in batched(ids):
            models.Item.objects.filter(pk__in=batch).delete()
        files, _ = models.RepoFile.objects.filter(repo=repo).delete()
        models.GateList.objects.filter(repo=repo).delete()
        models.Milestone.objects.filter(repo=repo).delete()
        models.Coverage.objects.filter(repo=repo).delete()
        source.delete()
        models.Source.objects.filter(kind=models.Source.Kind.GIT, name=source_name(repo)).delete()
        outbox.clear_naming(repo)
        notices.clear_naming(repo)
        visibility.set_dropped(repo, None)  # that it is private stays known, for older backups
        forgotten.save(Forgotten(repo, now))
    mirror_of(repo).discard()
    return Forgot(len(ids), files, reports, is_public)
