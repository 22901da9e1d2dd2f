"""Match the meetings in one version of sigs.yaml to those in the next.

The file gives them no ids.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, product
from math import inf

from sigtrack.domain.sigs import Meeting, Sig, description_key, description_keys, topic_words

# The scale of `_likeness`. One strong sign is enough, and for a meeting that had ended, two.
_STRONG, _WEAK = 3.0, 0.5
_SAME_DESCRIPTION = 5.0
_CONTINUES, _RETURNS = 2.5, 5.0


def with_lasting_keys(listed: Iterable[Sig], earlier: Iterable[Sig]) -> tuple[Sig, ...]:
    """Give each meeting the keys that it had in the earlier version, and keep the main one."""
    by_name = {sig.name: sig for sig in earlier}
    return tuple(_continue(sig, by_name.get(sig.name, Sig(sig.name, sig.title))) for sig in listed)


def _continue(sig: Sig, before: Sig) -> Sig:
    known = (*before.meetings, *before.ended_meetings)
    pairs = _pairs(sig, before)
    taken = {key for meeting in known for key in meeting.keys}
    meetings = []
    for place, key in enumerate(description_keys(sig.meetings)):
        meeting = sig.meetings[place]
        was = known[pairs[place]] if place in pairs else meeting
        # A key never passes to another meeting, since entries hold it.
        if key not in taken:
            keys = (*was.keys, key)
        else:
            keys = was.keys or (next(x for n in count(2) if (x := f"{key}-{n}") not in taken),)
        taken.update(keys)
        order = None if meeting.subproject else was.main_order
        meetings.append(replace(meeting, keys=keys, main_order=order))
    meetings.sort(key=lambda meeting: meeting.main_order or inf)
    if meetings and not (meetings[0].main_order or meetings[0].subproject):
        order = 1 + max((meeting.main_order or 0 for meeting in known), default=0)
        meetings[0] = replace(meetings[0], main_order=order)
    ended = (meeting for place, meeting in enumerate(known) if place not in pairs.values())
    return replace(sig, meetings=tuple(meetings), ended_meetings=tuple(ended))


def _pairs(sig: Sig, before: Sig) -> dict[int, int]:
    """Map the place of each meeting that is not new to its place among those that were known."""
    known = (*before.meetings, *before.ended_meetings)
    candidates = sorted(
        (-likeness, old, new)
        for new, old in product(range(len(sig.meetings)), range(len(known)))
        if known[old].subproject == sig.meetings[new].subproject
        for likeness in [_likeness(known[old], sig.meetings[new], before.meetings, sig.name)]
        if likeness >= (_CONTINUES if old < len(before.meetings) else _RETURNS)
    )
    # If the main meeting is gone, a new one takes its place, so that two histories do not mix.
    own = (new for new, meeting in enumerate(sig.meetings) if not meeting.subproject)
    last_resort = [(0.0, 0, new) for new in own if before.main_key]
    # A subproject gets renamed, and a meeting gets listed in another place.
    moved = [
        (0.0, old, new)
        for new, old in product(range(len(sig.meetings)), range(len(known)))
        if known[old].subproject != sig.meetings[new].subproject and not known[old].main_order
        if description_key(sig.meetings[new].description) in known[old].keys
    ]
    pairs: dict[int, int] = {}
    for _, old, new in (*candidates, *last_resort, *moved):
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs


def _likeness(old: Meeting, new: Meeting, beside: Sequence[Meeting], sig: str) -> float:
    if description_key(old.description) == description_key(new.description):
        score = _SAME_DESCRIPTION
    else:
        was, now = topic_words(old.description, sig), topic_words(new.description, sig)
        score = 4 * (len(was & now) / len(was | now) if was or now else 1)

    score += _STRONG * bool(new.subproject)  # few have more than one meeting
    same_day = old.weekday is not None and old.weekday == new.weekday
    same_time = old.starts is not None and old.starts == new.starts
    score += _STRONG if same_day and same_time else _WEAK * (same_day or same_time)

    # Many SIGs hold all their meetings in one call, or note them in one document.
    peers = (x for x in beside if x is not old and x.subproject == old.subproject)
    others = {link for x in peers for link in (x.url, x.notes_url)}
    for link in {old.url, old.notes_url} & {new.url, new.notes_url} - {None}:
        score += _WEAK if link in others else _STRONG
    return score
