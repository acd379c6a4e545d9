"""The short way from a socket to an endpoint and back. The long way costs more than a recommendation does."""

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send


class Shortcut:
    """Calls the API's endpoints, which all take just the request, past FastAPI's middleware and dependencies.

    FastAPI answers the rest: the page, the OpenAPI document, and paths or methods that do not exist.
    """

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._routes = [route for route in app.routes if isinstance(route, APIRoute)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._routes:
            if scope["method"] in (route.methods or ()) and (found := route.path_regex.match(scope["path"])):
                scope.update(app=self._app, route=route, path_params=found.groupdict())
                response = await route.endpoint(Request(scope, receive))
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)
