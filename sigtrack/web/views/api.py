"""The read-only API serves each report exactly as `sigtrack export` writes it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe
from ninja import Field, NinjaAPI, Query, Schema, Swagger
from ninja.openapi.schema import OpenAPISchema
from pydantic import TypeAdapter, create_model

from sigtrack import clock
from sigtrack.catalog import OPTIONS, REPORTS, ReportType, build_report, write_report
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.exports.formats import FORMATS, parse_format
from sigtrack.reports.base import Report
from sigtrack.store.cache import memoized
from sigtrack.web.middleware import STRICT_POLICY, refuse_as_busy
from sigtrack.web.views.errors import refuse
from sigtrack.web.workload import EXPORTS, WORKBOOKS, BusyError

_SCHEMA_REF = "#/components/schemas/{model}"
_DOCS_POLICY = f"{STRICT_POLICY}; img-src 'self' data:"  # Swagger's icons are in its stylesheet

_OWN_PATHS = {"item": "/items/{owner}/{repo}/{number}", "search": "/search"}
_PARAMETERS = {"format": f"download as one of {', '.join(FORMATS)}", **OPTIONS}


class Refusal(Schema):
    detail: str


@require_safe
def report(request: HttpRequest, sig: str, name: str) -> HttpResponse:
    """Answer under any name, so that a mistyped one is answered with the choices."""
    return _respond(sig, name, request.GET.dict())


@memoized  # for its other lists and formats, when they are published one after another
def _built(name: str, sig: str, options: tuple[tuple[str, str], ...], now: datetime) -> Report:
    return build_report(name, sig, dict(options), now)


def _respond(sig: str, name: str, options: dict[str, str]) -> HttpResponse:
    chosen = parse_format(options.get("format") or "json")
    with (WORKBOOKS if chosen.is_binary else EXPORTS).turn():
        asked = tuple(pair for pair in options.items() if pair[0] not in ("format", "list"))
        built = _built(name, sig, asked, clock.now())
        data = write_report(built, chosen, options.get("list"), options.get("sort"))
    response = HttpResponse(data, content_type=chosen.content_type)
    if options.get("format"):
        repo = options.get("repo", "").strip().lower()
        own = repo and settings.SIGTRACK.project_of(repo).is_subproject
        whose = f"{repo.partition('/')[2]} {getattr(built, 'release', None) or ''}" if own else sig
        named = (options.get(x, "") for x in ("kep", "person", "item", "list"))
        about = " ".join([whose.replace(".", "-"), name, *named])[:80]
        stem = slugify(f"{'demo' if built.invented else ''} {about} {built.period}")
        disposition = content_disposition_header(True, f"{stem}.{chosen.extension}")
        response["Content-Disposition"] = str(disposition)
    return response


class _Docs(Swagger):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        response = super().render_page(request, api, **kwargs)
        response["Content-Security-Policy"] = _DOCS_POLICY
        return response


def _classes(kind: ReportType) -> list[type]:
    return list(dict.fromkeys([kind.report_class, kind.variant.report_class]))


class _ReportsAPI(NinjaAPI):
    def get_openapi_schema(self, **kwargs: Any) -> OpenAPISchema:
        """Ninja files models by bare name, so one report's Point would replace another's.

        Pydantic keeps them apart when it is given all the reports at once.
        """
        schema = super().get_openapi_schema(**kwargs)
        _, shared = TypeAdapter.json_schemas(
            [
                (x.__name__, "serialization", TypeAdapter(x))
                for kind in REPORTS.values()
                for x in _classes(kind)
            ],
            ref_template=_SCHEMA_REF,
        )
        schema["components"]["schemas"] |= shared["$defs"]
        return schema


api = _ReportsAPI(
    title="sigtrack",
    version="1",
    description="Read-only reports on Kubernetes SIGs, as of any moment. Null means unknown.",
    urls_namespace="api",
    docs=_Docs(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)


@api.exception_handler(InputError)
def _refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    return refuse(request, str(error), 404 if isinstance(error, NotFoundError) else 400)


api.add_exception_handler(BusyError, refuse_as_busy)


def _operation(name: str) -> Callable[..., HttpResponse]:
    # All text, which `resolve_scope` judges here as it does for pages and commands.
    names = ("format", *(x for x in REPORTS[name].options if x != "item"), "list", "sort")
    fields: dict[str, Any] = {key: (str, Field("", description=_PARAMETERS[key])) for key in names}
    parameters = create_model("Filters", __base__=Schema, **fields)

    def of_sig(request: HttpRequest, sig: str, filters: Query[parameters]) -> HttpResponse:
        return _respond(sig, name, request.GET.dict())

    def of_item(
        request: HttpRequest, owner: str, repo: str, number: str, filters: Query[parameters]
    ) -> HttpResponse:
        return _respond(ALL_SIGS, name, request.GET.dict() | {"item": f"{owner}/{repo}#{number}"})

    def of_search(request: HttpRequest, filters: Query[parameters]) -> HttpResponse:
        return _respond(ALL_SIGS, name, request.GET.dict())

    views: dict[str, Callable[..., HttpResponse]] = {"item": of_item, "search": of_search}
    return views.get(name, of_sig)


def _add_operations() -> None:
    """Add an operation for each report, since each has a schema of its own."""
    for name, kind in REPORTS.items():
        path = _OWN_PATHS.get(name, f"/sigs/{{sig}}/{name}")
        content: dict[str, Any] = {each.content_type: {} for each in FORMATS.values()}
        schemas = [{"$ref": _SCHEMA_REF.format(model=x.__name__)} for x in _classes(kind)]
        content["application/json"] = {"schema": {"anyOf": schemas} if schemas[1:] else schemas[0]}
        api.get(
            path,
            response={400: Refusal, 404: Refusal},
            operation_id=name,
            summary=f"The {name} report",
            tags=["Reports"],
            openapi_extra={"responses": {200: {"description": "The report", "content": content}}},
        )(_operation(name))
        api.api_operation(["HEAD"], path, include_in_schema=False)(_operation(name))


_add_operations()
