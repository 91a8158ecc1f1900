"""The application, put together."""

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from scorecards.api import page
from scorecards.api.linger import Linger
from scorecards.api.meters import Meters
from scorecards.api.observer import Observer
from scorecards.api.openapi import document
from scorecards.api.problems import refusal
from scorecards.api.routes import v1_router
from scorecards.api.settings import Settings
from scorecards.contract.errors import ScorecardsError
from scorecards.reports import MEDIA_TYPES


def create_app(settings: Settings | None = None) -> FastAPI:
    """The ASGI application. Without `settings`, they are read from the environment."""
    app = FastAPIOffline(
        title="scorecards",
        redoc_url=None,
        exception_handlers={ScorecardsError: refusal, HTTPException: refusal},
        # Swagger UI would otherwise send the document to a validator on the internet.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.openapi = document  # type: ignore[method-assign]
    meters = Meters()
    app.add_middleware(Observer, meters=meters)
    app.add_middleware(Linger)
    app.include_router(v1_router(settings or Settings.from_environment()))
    app.include_router(page.router)

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> Response:
        return JSONResponse({"status": "ok"})

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(meters.exposition(), media_type=MEDIA_TYPES["prometheus"])

    return app
