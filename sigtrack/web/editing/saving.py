"""Change entries. Doing a thing twice does it once, and nothing unseen is overwritten."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import takewhile
from operator import attrgetter
from uuid import uuid4

from sigtrack.domain.entries import AboutKep, AboutSig, Content, Entry, Topic
from sigtrack.domain.entry_history import MAX_CHANGES, SECOND_THOUGHTS, Action, Change, EntryHistory
from sigtrack.domain.erasure import Erasure
from sigtrack.domain.errors import InputError
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_moment
from sigtrack.domain.wording import counted
from sigtrack.reports.entries.listing import holder, summary
from sigtrack.reports.scope import Scope
from sigtrack.store import entries, erasing
from sigtrack.web.editing.forms import EntryForm, form_class_of

History = EntryHistory[Content]

_DOUBLE_CLICK = timedelta(seconds=3)


class StaleError(InputError):
    """The sender has not seen what these entries say now."""

    def __init__(self, unseen: Sequence[Entry[Content]], last: Change[Content]) -> None:
        who = f"{last.author or 'Someone'}, on {format_moment(last.at)}"
        super().__init__(f"This was changed after your page was opened, by {who}.")
        self.unseen = unseen


@dataclass(frozen=True)
class Saved:
    message: str
    serial: int | None = None  # of the save that can be taken back
    is_new: bool = True


@dataclass(frozen=True)
class Editor:
    """An editor makes the changes of one request, which must hold `one_editor_at_a_time`."""

    login: str
    scope: Scope
    seen: int | None  # the last save that their page showed

    def add(self, form: EntryForm) -> Saved:
        """Add all that a valid form says, or raise InputError and add nothing."""
        held = [holder(content, self.scope) for content in form.contents]
        contents = list(map(form.replacing, held, form.contents))
        if corrected := form.corrects(held, contents):
            return self.edit(form, _history(corrected), contents[0])
        now = self.scope.as_of
        added = [Entry(uuid4().hex, now, self.login, content) for content in contents]
        new = [entry for entry in added if not self._repeated(entry)]
        if not new:
            return self._already(_history(self._repeated(added[0]) or added[0]), Action.ADDED)
        self._refuse_unseen(entry.content for entry in new)
        for content in (entry.content for entry in new):
            try:
                _check(form, content)
                form.check_wording(content)
            except InputError as error:
                kep = f"KEP-{content.kep}" if isinstance(content, AboutKep) and added[1:] else ""
                raise error if kep in str(error) else InputError(f"{kep}: {error}") from None
        return Saved(_told("Saved", [x.content for x in new]), entries.write(map(History.of, new)))

    def edit(self, form: EntryForm, history: History, content: Content) -> Saved:
        entry = history.latest
        if content == entry.content:
            return self._already(history, Action.EDITED)
        self._refuse_if_changed(history)
        if entry.retracted_at:
            raise InputError("This was withdrawn. Put it back before you edit it.")
        form.check_wording(content)
        if content.differs_in_substance(entry.content):
            self._refuse_unseen([content])
            self._refuse_if_replaced(entry, content)
            form.check_change(entry, replace(entry, content=content), self.scope)
            _check(form, content)
        serial = entries.write([self._changed(history, Action.EDITED, content)])
        return Saved(_told("Edited", [content]), serial)

    def retract(self, history: History, action: Action) -> Saved:
        """Retract it with its repeats, which older data can have."""
        entry = history.latest
        rivals = entries.answering(entry.content, self.scope.as_of)
        if entry.retracted_at:
            if again := [x for x in rivals if x.content == entry.content]:
                raise StaleError(again, _history(again[-1]).changes[-1])
            return self._already(history, action)
        self._refuse_if_changed(history)
        # One that was made alike by an edit, or is another member's, is no repeat.
        rivals = [x for x in rivals if x == entry or _may_repeat(x, entry)]
        place = rivals.index(entry) if entry in rivals else 0
        before, after = reversed(rivals[:place]), rivals[place:]
        twins = {entry, *takewhile(entry.repeats, before), *takewhile(entry.repeats, after)}
        return self._save([self._changed(_history(each), action) for each in twins])

    def restore(self, history: History) -> Saved:
        if not history.latest.retracted_at:
            return self._already(history, Action.RESTORED)
        self._refuse_if_changed(history)
        self._refuse_unseen([history.latest.content])
        return self._save([self._changed(history, Action.RESTORED)])

    def undo(self, saved: Sequence[History]) -> Saved:
        """Take back the last change to each of the entries that one save changed."""
        if not saved:
            return Saved("That was undone already, or has been changed since.", is_new=False)
        self._refuse_unseen(history.latest.content for history in saved)
        return self._save([self._undone(history) for history in saved])

    def erase(self, found: Sequence[History], *, keeps_latest: bool) -> Saved:
        """Erase the first entry's text, also from the others, which are copies of it."""
        first = found[0]
        gone = set(first.earlier_texts if keeps_latest else first.texts)
        if not gone:
            return Saved("There is nothing left to erase.", is_new=False)
        self._refuse_if_changed(first)
        instead = dict(first.latest.content if keeps_latest else first.latest.content.erased())
        holding, left = [x for x in found if gone.intersection(x.texts)], []
        for history in holding:
            said = history.latest.content
            update = {
                name: instead[name]
                for name, value in said
                if value in gone.intersection(said.free_texts)
            }
            left.append(self._changed(history, Action.ERASED, said.model_copy(update=update)))
        entries.write(left)
        erasing.erase(Erasure.of((text for x in holding for text in x.texts), left))
        what = "Its earlier wording" if keeps_latest else "Its text"
        copies = f", from {counted(len(left) - 1, 'copy', 'copies')}" if left[1:] else ""
        return Saved(
            f"{what} is erased from every date{copies} "
            "and from the stored reports. Older backups, and what Slack was sent, still hold it."
        )

    def _undone(self, history: History) -> History:
        match history.changes[-1].action:
            case Action.ADDED:
                is_slip = self.scope.as_of - history.added.at < SECOND_THOUGHTS
                return self._changed(history, Action.REMOVED if is_slip else Action.RETRACTED)
            case Action.EDITED | Action.REVERTED:
                return self._changed(history, Action.REVERTED, history.contents[-2])
            case Action.RETRACTED | Action.REMOVED:
                return self._changed(history, Action.RESTORED)
            case Action.RESTORED:
                return self._changed(history, history.last_retraction)
        raise InputError("An erasure cannot be taken back.")

    def _save(self, changed: Sequence[History]) -> Saved:
        """Store a retraction, a restoration or an undoing, and say what holds after it."""
        for history in changed:
            after = history.latest
            form_class_of(after).check_change(_history(after).latest, after, self.scope)
        serial, entry = entries.write(changed), changed[0].latest
        said = _told(
            _verb(changed[0]),
            list(dict.fromkeys(history.latest.content for history in changed)),
        )
        if entry.content.decides and not changed[1:]:
            scope = Scope.of(self.scope.query)  # afresh, since a scope keeps what it read
            held = holder(entry.content, scope)
            if held and held.id != entry.id:
                said += f" Another edit, by {held.author}, holds: {summary(held.content)}"
            elif not held and not entry.retracted_at:
                said += " It has ended, so it has no effect."
        return Saved(said, serial)

    def _refuse_if_replaced(self, entry: Entry[Content], content: Content) -> None:
        rivals = entries.answering(content, self.scope.as_of) if content.decides else []
        if rivals and rivals[-1].id != entry.id and rivals[-1].added_at >= entry.added_at:
            raise InputError(
                f"A later edit, by {rivals[-1].author}, has replaced this one, so only its words "
                f"can be corrected. That edit says: {summary(rivals[-1].content)}"
            )

    def _changed(self, history: History, action: Action, content: Content | None = None) -> History:
        if len(history.changes) >= MAX_CHANGES and action is not Action.ERASED:
            raise InputError(f"One thing can be changed at most {MAX_CHANGES} times.")
        return history.then(Change(self.scope.as_of, self.login, action, content))

    def _repeated(self, entry: Entry[Content]) -> Entry[Content] | None:
        said = entry.content
        rivals = [holder(said, self.scope)] if said.decides else entries.answering(said, entry.at)
        return next((other for other in rivals if other and entry.repeats(other)), None)

    def _already(self, history: History, action: Action) -> Saved:
        """Answer a double click, whose first message may never be shown, with its Undo."""
        last = history.changes[-1]
        is_recent = self.scope.as_of - last.at < _DOUBLE_CLICK
        is_theirs = is_recent and (last.author, last.action) == (self.login, action)
        verb = "undone" if history.latest.retracted_at else "saved"
        said = _told(f"That was {verb} already", [history.latest.content])
        return Saved(said, history.serial if is_theirs else None, is_new=False)

    def _refuse_if_changed(self, history: History) -> None:
        if self.seen is not None and history.serial > self.seen:
            raise StaleError([history.latest], history.changes[-1])

    def _refuse_unseen(self, contents: Iterable[Content]) -> None:
        """Refuse to overrule a decision that was made, or came back, after the page was opened."""
        unseen, changes = [], list[Change[Content]]()
        for content in contents:
            if self.seen is not None and content.decides and content.overrules:
                alike = entries.histories(type(content))
                newer = (x for x in alike if x.serial > self.seen)
                rivals = [x for x in newer if x.latest.content.question == content.question]
                if rivals and (held := holder(content, self.scope)):
                    unseen.append(held)
                    changes += (each.changes[-1] for each in rivals)
        if unseen:
            raise StaleError(unseen, max(reversed(changes), key=attrgetter("at")))


def copies_of(history: History) -> list[History]:
    """Return the entry, and then those that were saved with it or answer the same question."""
    said, added = history.latest.content, history.added
    wordings = {each.wording for each in history.contents} - {None}
    return [history] + [
        other
        for other in entries.histories(type(said))
        if other.id != history.id and not wordings.isdisjoint(x.wording for x in other.contents)
        if (other.added.at, other.added.author) == (added.at, added.author)
        or not {x.question for x in other.contents}.isdisjoint(x.question for x in history.contents)
    ]


def _check(form: EntryForm, content: Content) -> None:
    if isinstance(content, AboutSig) and form.scope.query.sig == ALL_SIGS:
        raise InputError("Choose one SIG for this.")
    form.check(content)


def _may_repeat(one: Entry[Content], other: Entry[Content]) -> bool:
    is_anothers = isinstance(one.content, Topic) and one.author != other.author
    return not (one.is_edited or other.is_edited or is_anothers)


def _history(entry: Entry[Content]) -> History:
    return entries.find(entry.id) or History.of(entry)


def _verb(history: History) -> str:
    if (action := history.changes[-1].action) is Action.RETRACTED:
        return form_class_of(history.latest).retracted
    if action.retracts:
        return "Undone"
    return "Put back" if action is Action.RESTORED else "It now says"


def _told(verb: str, contents: Sequence[Content]) -> str:
    more = f", and {counted(len(contents) - 1, 'more', 'more')}" if contents[1:] else ""
    said = summary(contents[0])
    return f"{verb}: “{said}”{more}{'' if said[-1] in '.?!…' and not more else '.'}"
