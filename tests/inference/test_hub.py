"""Against a mock of the Hugging Face hub on loopback."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "a" * 40


@pytest.fixture
def hub(tiny_model, tmp_path):
    files = {path.name: path.read_bytes() for path in tiny_model.iterdir()}

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            listing = [
                {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                for name, data in files.items()
            ]
            info = {"id": "owner/tiny", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            body = (
                json.dumps(listing if "/tree/" in path else info).encode()
                if path.startswith("/api/")
                else files.get(path.rpartition("/")[2], b"")
            )
            self.send_response(200 if "/owner/tiny" in path else 404)
            for name, value in {
                "X-Repo-Commit": COMMIT,
                "ETag": hashlib.sha1(body).hexdigest(),
                "Content-Length": len(body),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        yield os.environ | own | {"no_proxy": "127.0.0.1"}
        server.shutdown()


def test_a_checkpoint_on_the_hub(hub, cli, tiny_model):
    text = ["--text", "風邪は病気である。発熱や頭痛を引き起こす。"]
    assert cli("tag", "--model", "owner/tiny", *text, env=hub).stdout == cli("tag", "--model", tiny_model, *text).stdout
    assert "hub did not give it" in cli("tag", "--model", "owner/absent", *text, env=hub, status=2).stderr
