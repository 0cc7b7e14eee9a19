"""The little of the Hugging Face Hub that data sets need, on loopback."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import yaml
from huggingface_hub import constants, file_download
from huggingface_hub.utils import _http


class MockHub(HTTPServer):
    """`faults` maps a part of a request, such as "GET /api", to its next answers: a status or "cut"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.asked, self.faults, self.waits = {}, [], {}, []
        self.commit = "0" * 40
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, repository, tables):
        """{"config/split": table}, laid out as `push_to_hub` does it."""
        files, configs, self.commit = {}, {}, f"{int(self.commit) + 1:040}"
        for name, table in tables.items():
            config, split = name.split("/")
            files[f"{name}-00000-of-00001.parquet"] = table.to_parquet()
            configs.setdefault(config, []).append({"split": split, "path": f"{name}-*"})
        self.repositories[repository] = files | card(
            *({"config_name": config, "data_files": splits} for config, splits in configs.items())
        )

    def downloads(self):
        return [line.split("/", 6)[6] for line in self.asked if line.startswith("GET /datasets")]


@contextmanager
def serving(monkeypatch, tmp_path):
    """A mock that the Hub's client takes for the Hub. It notes the client's waits, which take no time."""
    server = MockHub()
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hf"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    for module in (_http, file_download):
        monkeypatch.setattr(module, "time", SimpleNamespace(**vars(time) | {"sleep": server.waits.append}))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    _http.close_session()  # it has read the proxies
    yield server
    _http.close_session()
    server.shutdown()
    server.server_close()


def card(*configs):
    return {"README.md": f"---\n{yaml.safe_dump({'configs': list(configs)})}---\nA set.".encode()}


class Handler(BaseHTTPRequestHandler):
    def content(self):
        path = self.path.partition("?")[0]
        for repository, files in self.server.repositories.items():
            if path == f"/api/datasets/{repository}":
                siblings = [{"rfilename": name, "size": len(content)} for name, content in files.items()]
                return json.dumps({"sha": self.server.commit, "siblings": siblings}).encode()
            if path.startswith(f"/datasets/{repository}/resolve/"):
                return files[path.split("/", 6)[6]]
        return None

    def do_GET(self):
        self.server.asked.append(line := f"{self.command} {self.path}")
        pending = (faults for part, faults in self.server.faults.items() if part in line and faults)
        fault, content = next(pending, [None]).pop(0), self.content()
        if content is None:
            status, headers = 404, {"X-Error-Code": "RepoNotFound"}
        elif isinstance(fault, int):
            status, headers, content = fault, {"RateLimit": '"api";r=0;t=41'}, None
        else:
            tag = hashlib.sha256(self.path.encode()).hexdigest()
            status, headers = 200, {"X-Repo-Commit": self.server.commit, "ETag": tag}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content or b"")}).items():
            self.send_header(name, value)
        self.end_headers()
        if content and self.command == "GET":
            self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
