"""Servers on this computer that stand in for an agency's: files and webhooks, an ArcGIS layer, and mail."""

import asyncio
import email
import email.policy
import json
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

HOST = "127.0.0.1"
LAYER = "/arcgis/rest/services/Fires/FeatureServer/0"


class Handler(BaseHTTPRequestHandler):
    """A route is bytes, a status, or a function of this handler that returns either, or answers by itself."""

    def do_GET(self):
        address = urlsplit(self.path)
        self.route = address.path
        self.query = dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        answer = self.server.routes.get(self.route, 404)
        with suppress(OSError):  # the client has given up
            answer = answer(self) if callable(answer) else answer
            if isinstance(answer, int):
                self.answer(b"", answer)
            elif answer is not None:
                self.answer(answer)

    do_POST = do_GET

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def hang(self):
        self.server.closing.wait(60)

    def drip(self, opening):
        self.wfile.write(opening)
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"a")

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__((HOST, 0), Handler)
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()
        self.address = f"{HOST}:{self.server_port}"
        self.url = f"http://{self.address}"

    def asked(self, route):
        return [request for request in self.requests if request.route == route]

    def posted(self, route):
        return [json.loads(request.body) for request in self.asked(route)]


@contextmanager
def web_server(certificate=None):
    with Web() as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def refusing_port():
    """One that is ours, and on which nothing listens."""
    with socket.socket() as bound:
        bound.bind((HOST, 0))
        yield bound.getsockname()[1]


@dataclass
class ArcGIS:
    """A point layer that answers as Esri's REST reference says. Each feature has `attributes` and a `geometry`."""

    fields: list
    features: list = field(default_factory=list)
    description: dict = field(default_factory=dict)  # what differs from the usual
    token: str | None = None
    max_record_count: int = 1000
    can_page: bool = True
    short_by: int = 0  # as when a page reaches the limit on its size in bytes
    fails_from: int | None = None  # an offset

    def serve(self, web):
        web.routes[LAYER] = web.routes[f"{LAYER}/query"] = lambda request: json.dumps(self.answer(request)).encode()
        return web.url + LAYER

    def answer(self, request):
        query = request.query
        given = request.headers.get("X-Esri-Authorization", "").removeprefix("Bearer ") or query.get("token")
        if self.token and given != self.token:
            return failure(498, f"Invalid token {given}") if given else failure(499, "Token Required")
        assert query["f"] == "json"
        if request.route == LAYER:
            return self.layer()
        if self.description.get("datesInUnknownTimezone") and query.get("timeReferenceUnknownClient") != "true":
            return failure(400, "Unable to complete operation.")
        ids = [feature["attributes"]["OBJECTID"] for feature in self.features]
        if query.get("returnCountOnly") == "true":
            return {"count": len(ids)}
        if query.get("returnIdsOnly") == "true":
            return {"objectIdFieldName": "OBJECTID", "objectIds": ids or None}
        return self.page(query)

    def layer(self):
        return {
            "currentVersion": 11.3,
            "id": 0,
            "type": "Feature Layer",
            "geometryType": "esriGeometryPoint",
            "objectIdField": "OBJECTID",
            "extent": {"spatialReference": {"wkid": 102100, "latestWkid": 3857}},
            "fields": [{"name": "OBJECTID", "type": "esriFieldTypeOID", "domain": None}, *self.fields],
            "maxRecordCount": self.max_record_count,
            "advancedQueryCapabilities": {"supportsPagination": self.can_page, "supportsOrderBy": True},
        } | self.description

    def page(self, query):
        if "resultOffset" in query and not self.can_page:
            return failure(400, "Pagination is not supported.")
        offset = int(query.get("resultOffset", 0))
        if self.fails_from is not None and offset >= self.fails_from:
            return failure(500, "Error performing query operation")
        self.features.reverse()  # a database keeps to no order unless it is asked to
        features = self.features
        if query.get("orderByFields", "").startswith("OBJECTID"):
            features = sorted(features, key=lambda feature: feature["attributes"]["OBJECTID"])
        if "objectIds" in query:
            wanted = set(map(int, query["objectIds"].split(",")))
            features = [feature for feature in features if feature["attributes"]["OBJECTID"] in wanted]
        size = min(int(query.get("resultRecordCount", self.max_record_count)), self.max_record_count) - self.short_by
        answer = {"objectIdFieldName": "OBJECTID", "features": features[offset : offset + size]}
        if answer["features"]:
            answer["spatialReference"] = {"wkid": int(query.get("outSR", 102100))}
        if offset + size < len(features):
            answer["exceededTransferLimit"] = True
        return answer


def failure(code, message):
    return {"error": {"code": code, "message": message, "details": []}}


@dataclass
class Mail:
    """By mailbox, `faults` has what happens to its next messages: "refuse", "fail" or "hang"."""

    password: str
    port: int = 0
    received: list = field(default_factory=list)
    faults: dict = field(default_factory=dict)
    is_hanging: threading.Event = field(default_factory=threading.Event)

    def url(self, *names, password="${SMTP_PASSWORD}"):
        mailboxes = ",".join(f"{name}@agency.test" for name in names)
        return f"mailto://firemap:{password}@{HOST}:{self.port}?from=firemap@agency.test&mode=insecure&to={mailboxes}"

    def to(self, name):
        return [message for mailbox, message in self.received if mailbox == name]

    def subjects(self, name):
        return [message["Subject"] for message in self.to(name)]

    def body(self, name):
        return self.to(name)[-1].get_body(["plain"]).get_content()

    def log_in(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == self.password, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        faults = self.faults.get(address.partition("@")[0])
        envelope.fault = faults.pop(0) if faults else None
        if envelope.fault == "refuse":
            return f"550 No such mailbox for a login with {self.password}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if envelope.fault == "hang":
            self.is_hanging.set()
            await asyncio.sleep(600)
        if envelope.fault:
            return "451 Try again later"
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received += [(address.partition("@")[0], message) for address in envelope.rcpt_tos]
        return "250 OK"


@contextmanager
def mail_server(password):
    mail = Mail(password)
    with refusing_port() as mail.port:
        pass
    controller = Controller(
        mail, HOST, mail.port, server_hostname="mail.agency.test", authenticator=mail.log_in, auth_require_tls=False
    )
    controller.start()
    try:
        yield mail
    finally:
        controller.stop()
