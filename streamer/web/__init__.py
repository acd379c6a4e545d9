"""The HTTP API and the page."""

from streamer.web.access import Access
from streamer.web.app import create_app
from streamer.web.server import answering_probes, listen, serve

__all__ = ["Access", "answering_probes", "create_app", "listen", "serve"]
