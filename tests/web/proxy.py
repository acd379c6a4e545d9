"""A reverse proxy on loopback that serves one server under a path prefix, and rewrites Host as nginx does."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PREFIX = "/tools/streamer"


@contextmanager
def behind_prefix(server):
    """Gives the address of the site, with no slash at its end."""
    transport = httpx.HTTPTransport()

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(f"{PREFIX}/"):
                return self.send_error(404)
            answer = transport.handle_request(
                httpx.Request(
                    self.command,
                    server.url + self.path.removeprefix(PREFIX),
                    headers=[each for each in self.headers.items() if each[0].lower() != "host"],
                    content=self.rfile.read(int(self.headers.get("content-length", 0))),
                )
            )
            self.send_response_only(answer.status_code)
            for header in answer.headers.multi_items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(answer.read())

        do_GET = do_POST = forward

    with transport, ThreadingHTTPServer(("127.0.0.1", 0), Forward) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}{PREFIX}"
        finally:
            proxy.shutdown()
