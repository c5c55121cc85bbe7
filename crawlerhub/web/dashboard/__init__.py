"""The dashboard: pages for people, on the same hub as the API."""

from fastapi import FastAPI

from crawlerhub.config import Config
from crawlerhub.hub.local import LocalHub
from crawlerhub.web.dashboard import auth, static_files
from crawlerhub.web.dashboard.pages import (
    editor,
    history,
    items,
    logs,
    manage,
    overview,
    repair,
    runs,
    urls,
)
from crawlerhub.web.dashboard.picker import routes as picker

ROUTERS = [
    module.router
    for module in (
        static_files,
        auth,
        overview,
        runs,
        urls,
        items,
        editor,
        history,
        logs,
        manage,
        repair,
        picker,
    )
]


def mount(app: FastAPI, hub: LocalHub, config: Config) -> None:
    app.state.hub, app.state.config = hub, config
    for router in ROUTERS:
        app.include_router(router)
