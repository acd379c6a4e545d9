"""The HTTP API and the page."""

from streamer.web.access import Access
from streamer.web.app import create_app
from streamer.web.server import listen, serve

__all__ = ["Access", "create_app", "listen", "serve"]
