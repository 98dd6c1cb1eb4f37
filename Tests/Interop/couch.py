"""A real CouchDB on loopback, which all tests of one process share."""

import atexit
import functools
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

from harness import HOST, PATIENCE, PROJECT, Case, until

PREFIX = Path(os.environ.get("COUCHDB", PROJECT / ".build/couchdb"))
TOOLS = Path(__file__).with_name("couchdb")
ADMIN = {"Authorization": "Basic YWRtaW46YWRtaW4="}


class Database:
    """Any peer's database, by its port and path."""

    def __init__(self, port, path, headers=None):
        self.port, self.path, self.headers = port, path, headers or {}
        self.name = path.rpartition("/")[2]
        self.url = f"http://{HOST}:{port}{path}"

    def raw(self, method, target="", body=None, headers=None):
        """Returns the status and the bytes."""
        status, _, data = self.exchange(method, target, body, headers)
        return status, data

    def exchange(self, method, target="", body=None, headers=None):
        """Returns the status, the headers and the bytes. A body that is not bytes is sent as JSON."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"Content-Type": "application/json", "Accept": "application/json"}
        try:
            connection.request(method, f"{self.path}/{target}", data, {**usual, **self.headers, **(headers or {})})
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, method, target="", body=None):
        status, data = self.raw(method, target, body)
        assert status < 300, (method, target, status, data)
        return json.loads(data)

    @property
    def leaves(self):
        """Each document's winner, and all its leaves."""
        every, winners = (self.call("GET", "_changes?style=" + style)["results"] for style in ("all_docs", "main_only"))
        winners = {row["id"]: row["changes"][0]["rev"] for row in winners}
        return {row["id"]: (winners.get(row["id"]), sorted(leaf["rev"] for leaf in row["changes"])) for row in every}


def comparable(value, name=""):
    """Without what two sound servers choose differently: the hashes and ids that they make, and how they spell sequences."""
    if isinstance(value, dict):
        return {comparable(key): comparable(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [comparable(item) for item in value]
    if not isinstance(value, str):
        return value
    return int(value.partition("-")[0]) if name.endswith("seq") else re.sub("[0-9a-f]{32}", "*", value)


@functools.cache
def server():
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    folder = tempfile.TemporaryDirectory()
    log = Path(folder.name, "log")
    with log.open("w") as output:
        process = subprocess.Popen(
            [TOOLS / "start-couchdb", PREFIX, str(port), folder.name], stdout=output, stderr=output
        )
    atexit.register(lambda: (process.kill(), process.wait(), folder.cleanup()))
    root = Database(port, "", ADMIN)

    def is_up():
        assert process.poll() is None, log.read_text()
        try:
            return root.raw("GET", "_users")[0] == 200
        except OSError:
            return False

    until(is_up, "CouchDB")
    return root


@unittest.skipUnless(PREFIX.exists(), "needs CouchDB, which make test installs where there is micromamba")
class CouchCase(Case):
    protocol = "convertigo"

    def setUp(self):
        super().setUp()
        self.couch = server()

    def create(self):
        database = Database(self.couch.port, "/db" + uuid.uuid4().hex, ADMIN)
        database.call("PUT")
        return database

    def serve_database(self, more=""):
        """Returns Squall, and its open database."""
        squall = self.serve("nodes:\n  hub: {role: server, options: {databases: {db: {access: open}}}}\n" + more)
        return squall, Database(squall.port, "/convertigo/fullsync/db")

    def pair(self, documents=()):
        """Returns Squall, its open database, and one in CouchDB. Both have these revisions, in the same order."""
        (squall, ours), theirs = self.serve_database(), self.create()
        for side in (ours, theirs):
            for document in documents:
                side.call("POST", "_bulk_docs", {"new_edits": False, "docs": [document]})
        return squall, ours, theirs

    def run_against(self, database, steps, count=1, expect=()):
        """Runs `count` clients named app until the first has a reply tagged end. Returns the trace."""
        options = {"fullsync_path": "/", "username": "admin", "password": "admin", "log_remote": False}
        stop = {"when": {"who": "app.0", "event": "reply", "where": {"tag": "end"}}, "do": "stop"}
        scenario = {
            "protocol": "convertigo",
            "duration": f"{3 * PATIENCE}s",
            "nodes": {
                "hub": {"role": "server"},
                "app": {"role": "client", "count": count, "options": {**options, "default_database": database.name}},
            },
            "timeline": [*steps, stop],
            "expect": [{"who": "app.0", "event": "reply", "where": {"tag": "end"}}, *expect],
        }
        file = self.write("synced.yaml", json.dumps(scenario, ensure_ascii=False))
        squall = self.squall("run", file, "--trace", "--target", f"hub={HOST}:{database.port}")
        self.assert_status(squall, squall.wait())
        return [json.loads(line) for line in (squall.out / "synced/trace.jsonl").read_text().split("\n") if line]


def call(verb, tag="", **params):
    return {"requestable": "fs://." + verb, "params": params, "tag": tag}


def chain(who, first, *rest, **timing):
    return {"who": who, "do": "call", **first, **({"then": list(rest)} if rest else {}), **timing}


def after(who, tag):
    return {"when": {"who": who, "event": "reply", "where": {"tag": tag}}}
