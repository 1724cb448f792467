"""The web application: the API under /api, and the page."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from orchestrator.ports import Correlator
from volks.studio.guard import Access, Guard
from volks.studio.problems import documented, handle_problems
from volks.studio.repositories import Repositories
from volks.studio.routes import dead_letters, evidence, health, impact, landing, records, runs

MAX_BODY_BYTES = 1_000_000

_PAGE = Path(__file__).with_name("page")


def create_app(repositories: Repositories, access: Access, analyzer: Correlator | None) -> ASGIApp:
    app = FastAPI(
        title="Volks Studio",
        version=version("volks"),
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # A page that polls would bury the traces of the runs.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    api = APIRouter(
        prefix="/api",
        responses=documented(400, 401, 403, 404, 413, 422),
        # Only describes the token in the schema. Guard checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
    )
    for routes in (impact, runs, landing, records, health, dead_letters):
        api.include_router(routes.router(repositories))
    api.include_router(evidence.router(repositories, analyzer))
    app.include_router(api)
    app.mount("/page", StaticFiles(directory=_PAGE))
    handle_problems(app)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    return Guard(app, access)
