"""When two meetings take turns, the weeks of either give the other's."""

from datetime import date, timedelta

from sigtrack.domain.sigs import Meeting, Sig, topic_words


def partner_of(key: str, sig: Sig) -> str | None:
    """Return the key of the meeting that alternates with this one, whichever of them says so."""
    named = {each: _named_by(each, sig) for each in sig.meetings_by_key}
    return named.get(key) or next((each for each in named if named[each] == key), None)


def day_between(day: date | None, of: Meeting, other: Meeting) -> date | None:
    """Turn a day on which one meeting is held into a day of the other, if their periods allow."""
    weeks = of.every_weeks
    if not day or not weeks or weeks % 2 or weeks != other.every_weeks:
        return None
    if of.weekday is None or other.weekday is None:
        return None
    # The day may be a little off, as when it was given in another zone.
    held = day + timedelta((of.weekday - day.weekday() + 3) % 7 - 3)
    return held + timedelta(other.weekday - of.weekday, weeks=weeks // 2)


def _named_by(key: str, sig: Sig) -> str | None:
    meetings = sig.meetings_by_key
    if (name := meetings[key].alternates_with) is None:
        return None
    wanted, main = topic_words(name, sig.name), next(iter(meetings))
    if not wanted and key != main:
        return main
    # The name may be one from before a rewording, which lives on as a key.
    spare_words = {
        other: min(spare)
        for other, meeting in meetings.items()
        for names in [[topic_words(x, sig.name) for x in (meeting.description, *meeting.keys)]]
        if other != key and (spare := [len(words - wanted) for words in names if wanted <= words])
    }
    best = [other for other, spare in spare_words.items() if spare == min(spare_words.values())]
    return best[0] if len(best) == 1 else None
