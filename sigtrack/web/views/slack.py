import json

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.errors import parse_choice
from sigtrack.domain.slack import Kind
from sigtrack.notify.occasions import occasions
from sigtrack.notify.schedule import forecast
from sigtrack.reports.meeting.report import meeting_coverage
from sigtrack.store.outbox import webhook_for
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame


@page
def preview(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.of(request, sig)
    kind = parse_choice(Kind, request.GET.get("kind") or Kind.DIGEST)
    occasion = next(iter(occasions(kind, frame.scope)), None)
    message = occasion.message(meeting_coverage(frame.scope)) if occasion else None
    webhook = webhook_for(frame.scope.sig.name, kind)
    return frame.render(
        "meeting/slack.html",
        kinds=list(Kind),
        kind=kind,
        forecast=forecast(kind, occasion, frame.scope, frame.now) if occasion else None,
        message=message,
        payload=json.dumps(message.payload(), indent=2, ensure_ascii=False) if message else None,
        setting=webhook.name if webhook else None,
    )
