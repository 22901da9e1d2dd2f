import json

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.errors import parse_choice
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.notify.occasions import occasions
from sigtrack.notify.schedule import forecast
from sigtrack.reports.meeting.report import meeting_coverage
from sigtrack.store.outbox import webhook_for
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext


@page
def preview(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    kind = parse_choice(MessageKind, request.GET.get("kind") or MessageKind.DIGEST)
    occasion = next(iter(occasions(kind, context.scope)), None)
    message = occasion.message(meeting_coverage(context.scope)) if occasion else None
    webhook = webhook_for(context.scope.sig.name, kind)
    return context.render(
        "meeting/slack.html",
        kinds=list(MessageKind),
        kind=kind,
        forecast=forecast(kind, occasion, context.scope, context.now) if occasion else None,
        message=message,
        payload=json.dumps(message.payload(), indent=2, ensure_ascii=False) if message else None,
        setting=webhook.name if webhook else None,
    )
