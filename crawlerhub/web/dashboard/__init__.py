"""The dashboard: pages for people, on the same hub as the API."""

from fastapi import FastAPI

from crawlerhub.connect import Config
from crawlerhub.hub.local import LocalHub
from crawlerhub.web.dashboard import (
    assets,
    editor,
    history,
    items,
    library,
    mending,
    overview,
    runs,
    signin,
)
from crawlerhub.web.dashboard.picker import routes as picker
from crawlerhub.web.dashboard.picker.draft import Drafts

ROUTERS = [
    module.router
    for module in (assets, signin, overview, runs, library, items, editor, history, mending, picker)
]


def mount(app: FastAPI, hub: LocalHub, config: Config) -> None:
    app.state.hub, app.state.config, app.state.drafts = hub, config, Drafts()
    for router in ROUTERS:
        app.include_router(router)
