"""A small OpenID Connect provider on loopback, which logs in whoever it is told to."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwk, jwt


@contextmanager
def provider(claims, faults=None):
    """Yields the address of its metadata. `claims` and `faults` may be changed between logins.

    The faults are `down` (it hangs up), an `error` to send the viewer back with, and another `issuer`.
    """
    faults = {} if faults is None else faults
    key = jwk.RSAKey.generate_key(2048, {"kid": "one"})

    class Handler(BaseHTTPRequestHandler):
        def answer(self, content, status=200, **headers):
            if faults.get("down"):
                return
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def do_GET(self):
            path, query = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
            if path == "/authorize":
                outcome = {"error": faults["error"]} if "error" in faults else {"code": query["nonce"]}
                back = urlencode(outcome | {"state": query["state"]})
                self.answer({}, 302, Location=f"{query['redirect_uri']}?{back}")
            elif path == "/logout":
                self.answer({}, 302, Location=f"{query['post_logout_redirect_uri']}?state={query['state']}")
            elif path == "/keys":
                self.answer({"keys": [key.as_dict(private=False)]})
            else:
                places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
                places["end_session_endpoint"] = "logout"
                addresses = {name: f"{issuer}/{place}" for name, place in places.items()}
                self.answer({"issuer": faults.get("issuer", issuer)} | addresses)

        def do_POST(self):
            nonce = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))["code"]
            token = {"iss": issuer, "aud": "firemap", "sub": "1", "nonce": nonce, "iat": (now := int(time.time()))}
            signed = jwt.encode({"alg": "RS256", "kid": "one"}, token | {"exp": now + 600} | claims, key)
            self.answer({"access_token": "a", "token_type": "Bearer", "id_token": signed})

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{issuer}/.well-known/openid-configuration"
        server.shutdown()
