"""An OAuth 2 server on loopback. Its tokens are unsigned, which Kafka's own default validator takes."""

import json
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server, form = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        if (
            server.away
            or self.headers["Authorization"] != f"Basic {b64encode(server.login.encode()).decode()}"
        ):
            server.turned_away += 1
            return self.send_error(503 if server.away else 401)
        server.forms.append(form)
        parts = {"alg": "none"}, {"sub": "app", "iat": time.time() - 1, "exp": time.time() + server.seconds}
        token = "".join(
            urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
        )
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps({"access_token": token, "expires_in": server.seconds}).encode())


class TokenServer(ThreadingHTTPServer):
    def __init__(self, login, seconds):
        super().__init__(("127.0.0.1", 0), Handler)
        self.login, self.seconds = login, seconds
        self.forms, self.away, self.turned_away = [], False, 0
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
