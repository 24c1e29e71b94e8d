"""Puts the application together."""

from importlib.metadata import version

from fastapi import FastAPI, Response, Security
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST

from recsql import Recommender, RecsqlError, ResourceError
from recsql.web import api, failures, pages, sign_in
from recsql.web.access import Access
from recsql.web.calls import confined
from recsql.web.gate import Gate
from recsql.web.metrics import Metrics
from recsql.web.schemas import Problem


def application(recommender: Recommender, key: str | None = None) -> FastAPI:
    """With no `key`, it answers only requests that are addressed to this machine."""
    access, metrics = Access(key), Metrics(recommender)
    app = FastAPI(
        title="recsql",
        version=version("recsql"),
        docs_url=None,  # those pages load from a CDN
        redoc_url=None,
        responses={status: {"model": Problem} for status in ("4XX", "503")},
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(failures.TOLD, failures.respond),
    )
    app.state.access = access
    app.add_middleware(Gate, access=access, metrics=metrics, refuse=failures.respond)
    # The gate checks the key. This only puts it in the schema.
    bearer = [Security(HTTPBearer(auto_error=False))] if key else []
    app.include_router(api.routes(recommender), dependencies=bearer)
    app.include_router(pages.routes(recommender), include_in_schema=False)
    if key:
        app.include_router(sign_in.routes(access), include_in_schema=False)

    @app.get("/healthz")
    def healthz() -> dict[str, bool]:
        """Whether the server is up and has its file. It needs no key."""
        try:
            recommender.ping()
        except RecsqlError as error:  # its message is for those who have the key
            raise ResourceError("The file cannot be read. /api/status tells why.") from error
        return {"ok": True}

    @app.get("/metrics", response_class=Response, dependencies=bearer)
    def read_metrics() -> Response:
        """Requests, memory and staleness, as Prometheus text."""
        return Response(confined(metrics.text), media_type=CONTENT_TYPE_LATEST)

    return app
