"""CouchDB's replicator, and CouchDB's answers to bad requests, against Squall's FullSync."""

import gzip
import json
import subprocess
import sys

from couch import TOOLS, CouchCase
from harness import HOST, until

PNG = {"content_type": "image/png", "data": "UE5H"}
SOUND = {"_id": "sound", "_rev": "1-a"}


def batch(document):
    """With a sound document first, which must not be stored either."""
    return "POST", "_bulk_docs", {"new_edits": False, "docs": [SOUND, document]}, None


def related(*parts, end="--B--", kind='multipart/related; boundary="B"'):
    body = "".join(f"--B\r\n{head}\r\n{content}\r\n" for head, content in parts) + end
    return "PUT", "x?new_edits=false", body.encode(), {"Content-Type": kind}


def following(**entry):
    document = {"_rev": "1-a", "_attachments": {"f": {"content_type": "image/png", "follows": True, **entry}}}
    return "Content-Type: application/json\r\n", json.dumps(document)


REFUSED = [
    *(batch({"_id": "x", "_rev": rev}) for rev in ("a", "", "x-a", 7, None, "1-" + "z" * 32)),
    batch({"_id": "x"}),
    batch({"_id": "x", "_revisions": {"start": "2", "ids": ["b", "a"]}}),
    batch({"_id": "x", "_revisions": {"start": 2, "ids": "b"}}),
    batch({"_id": "x", "_revisions": {"start": 2, "ids": ["b", 1]}}),
    *(batch({"_id": name, "_rev": "1-a"}) for name in ("", "_x", "_design/", 7)),
    batch({"_id": "x", "_rev": "1-a", "_own": 1}),
    batch({"_id": "x", "_rev": "1-a", "_deleted": "yes"}),
    batch({"_id": "x", "_rev": "1-a", "_attachments": {"_f": PNG}}),
    batch({"_id": "x", "_rev": "1-a", "_attachments": {"f": {**PNG, "data": "!"}}}),
    batch({"_id": "x", "_rev": "1-a", "_attachments": {"f": {"stub": True, "revpos": 1}}}),
    batch([]),
    *(("POST", "_bulk_docs", body, None) for body in ([], {}, {"docs": {}}, {"docs": [], "new_edits": 1})),
    *(("POST", "_bulk_docs", body, None) for body in (b"", b'{"docs":[{"_id":"sound"}', b'{"docs":[{"a":"\xff"}]}')),
    ("POST", "_bulk_docs", {"docs": [SOUND]}, {"Content-Type": "text/plain"}),
    ("POST", "_revs_diff", {"kept": ["a"]}, None),
    ("POST", "_revs_diff", b"{", None),
    ("POST", "_bulk_get", {}, None),
    ("PUT", "kept", {}, None),
    ("PUT", "kept", {"_rev": "1-b"}, None),
    ("PUT", "x", [], None),
    ("PUT", "x", b'{"a":01}', None),
    ("PUT", "_local/x", {"_rev": "a"}, None),
    ("PUT", "_local/x", b"{", None),
    related(("Content-Type: application/json\r\n", "{")),
    related(following(length=4), ("", "PNG")),
    related(following(length=2), ("", "PNG")),
    *(("GET", target, None, None) for target in ("x", "kept?rev=a", "kept?rev=1-b", "kept/f", "kept?open_revs=[")),
    *(("GET", "_changes?" + query, None, None) for query in ("since=x", "feed=x", "filter=a/b")),
    *(("GET", "_all_docs?" + query, None, None) for query in ("limit=x", "startkey=a", "descending=x")),
]

# CouchDB drops the connection, hangs or answers 500.
BEYOND_COUCHDB = [
    related(following(length=3), ("", "PNG"), end=""),
    related(following(length=3), ("", "PNG"), kind="multipart/related"),
    related(following(length=3), ("no colon\r\n", "PNG")),
    related(following(length=3)),
    related(following(length=3, digest="md5-AAAAAAAAAAAAAAAAAAAAAA=="), ("", "PNG")),
    related(following(length=3, encoding="gzip", encoded_length=3), ("", "PNG")),
    ("PUT", "x/f", b"PNG", {"Content-MD5": "AAAAAAAAAAAAAAAAAAAAAA=="}),
    batch({"_id": "x", "_revisions": {"start": 1, "ids": []}}),
    batch({"_id": "x", "_revisions": {"start": 1, "ids": ["c", "b", "a"]}}),
    ("POST", "_bulk_docs", b'{"docs":[' + b"[" * 100_000, None),
    ("POST", "_bulk_docs", gzip.compress(b'{"docs":[{}]}')[:-4], {"Content-Encoding": "gzip"}),
]


class ReplicatorTests(CouchCase):
    def test_the_driver_passes_all_its_checks(self):
        squall, peer = self.serve_database()
        command = [sys.executable, TOOLS / "drive_couchdb.py", "--couch", f"http://{HOST}:{self.couch.port}"]
        result = subprocess.run([*command, "--peer", peer.url], capture_output=True, text=True, check=False)
        self.assertEqual(result.stdout.splitlines()[-1], "16 passed, 0 failed", result.stdout)
        self.assert_status(squall, squall.interrupt())

    def test_continuous_replications_join_couchdb_to_a_simulated_device(self):
        squall, peer = self.serve_database(
            """  app: {role: client, link: lte, options: {default_database: db}}
timeline:
  - {who: app, do: call, requestable: "fs://.sync", params: {continuous: true}}
  - {when: {event: stored, where: {id: question}}, who: app, do: call, requestable: "fs://.post", params: {_id: answer}}
expect: [{who: app, check: diverged == 0}]
"""
        )
        database = self.create()
        ends = [{"url": database.url, "headers": database.headers}, peer.url]
        for source, target in (ends, ends[::-1]):
            job = {"source": source, "target": target, "continuous": True}
            self.couch.call("POST", "_replicate", job)
            self.addCleanup(self.couch.raw, "POST", "_replicate", {**job, "cancel": True})
        database.call("PUT", "question", {})
        until(lambda: "answer" in database.leaves, "answer")
        self.assertEqual(database.leaves, peer.leaves)
        self.assert_status(squall, squall.interrupt())

    def test_what_is_malformed_gets_couchdbs_error_and_changes_nothing(self):
        (_, peer), database = self.serve_database(), self.create()
        for side in (peer, database):
            side.call("PUT", "kept?new_edits=false", {"_rev": "1-a"})
        before = peer.call("GET", "_changes?style=all_docs&include_docs=true")

        def refusal(side, request):
            status, body = side.raw(*request)
            return status, json.loads(body)["error"]

        for request in REFUSED:
            with self.subTest(request):
                self.assertEqual(refusal(peer, request), refusal(database, request))
        for request in BEYOND_COUCHDB:
            with self.subTest(str(request)[:200]):
                self.assertEqual(refusal(peer, request)[0], 400)
        self.assertEqual(peer.call("GET", "_changes?style=all_docs&include_docs=true"), before)
        self.assertEqual(peer.raw("GET", "_local/x")[0], 404)
