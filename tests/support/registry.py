"""A stand-in for a schema registry on loopback, with the few routes that Confluent's clients use."""

import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

LOGIN = "app:s3cret"
CONTEXT = SerializationContext("shop", MessageField.VALUE)
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass

    def do_POST(self):
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        subject, schemas = unquote(urlsplit(self.path).path.split("/")[2]), self.server.schemas
        schemas.append(schema | {"id": len(schemas) + 1, "subject": subject, "version": 1})
        self.answer(200, schemas[-1])

    def do_GET(self):
        route, subject, last = map(unquote, urlsplit(self.path).path.split("/")[1:4])
        field, wanted = ("id", last) if route == "schemas" else ("subject", subject)
        found = [each for each in self.server.schemas if str(each[field]) == wanted]
        if self.server.away:
            self.answer(503, {})
        elif self.headers["Authorization"] != f"Basic {b64encode(LOGIN.encode()).decode()}":
            self.answer(401, {"error_code": 401})
        else:
            self.answer(*((200, found[0]) if found else (404, {"error_code": 40403})))


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.schemas, self.away = [], False
        self.url = f"http://{LOGIN}@127.0.0.1:{self.server_port}"
        self.client = SchemaRegistryClient({"url": self.url})
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def avro(self, record, **types):
        fields = [{"name": name, "type": types.get(name, "string")} for name in record]
        schema = json.dumps({"type": "record", "name": "Review", "fields": fields})
        return AvroSerializer(self.client, schema, conf=BY_TOPIC)(record, CONTEXT)
