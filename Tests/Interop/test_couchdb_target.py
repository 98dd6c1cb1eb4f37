"""Simulated clients, and the replication suite, against a real CouchDB."""

import base64
import hashlib
import json
import sys
import urllib.parse

from couch import ADMIN, TOOLS, CouchCase, Database, after, call, chain
from harness import HOST, PROJECT

sys.path.append(str(TOOLS))
import drive_couchdb


def leaves(trace, node):
    """As `Database.leaves`."""
    found = {}
    for line in trace:
        if line.get("event") == "stored" and line["node"] == node:
            revisions = [urllib.parse.unquote(leaf.rstrip("!")) for leaf in line["leaves"].split()]
            found[line["id"]] = (revisions[0], sorted(revisions))
    return found


def reply(trace, node, tag):
    (data,) = (
        line["data"]
        for line in trace
        if line.get("event") == "reply" and (line["node"], line.get("tag")) == (node, tag)
    )
    return json.loads(data)


def attach(docid, name, data, kind="application/octet-stream"):
    return call("put_attachment", docid=docid, name=name, content_type=kind, content=base64.b64encode(data).decode())


class TargetTests(CouchCase):
    def seeded(self):
        """With the driver's conflicts, tombstones, long history, odd ids and attachments."""
        run = drive_couchdb.Run(drive_couchdb.Endpoint(self.couch.url, "admin:admin"), None)
        run.seed()
        return Database(self.couch.port, run.source, ADMIN)

    def test_three_devices_and_couchdb_end_with_the_same_leaves_and_winners(self):
        database, photo = self.seeded(), bytes(range(256)) * 40
        edits = [
            call("post", _id="bulk-000", _use_policy="merge", by="device $index"),
            call("post", _id="att-large", _use_policy="merge", by="device $index"),
            call("post", _id="客户/$index"),
            attach("客户/$index", "照片.bin", photo),
            attach("客户/$index", "note.txt", "héllo\n".encode() * 100, "text/plain"),
        ]
        resolution = [call("delete", docid="bulk-000"), call("delete_attachment", docid="att-binary", name="empty.bin")]
        steps = [
            chain("app.0", call("replicate_pull"), *edits, *resolution, call("create", "edited")),
            chain("app.1", call("replicate_pull"), *edits, call("create", "edited"), **after("app.0", "edited")),
            chain("app.2", call("replicate_pull"), *edits, call("sync", "pushed"), **after("app.1", "edited")),
            chain("app.1", call("sync", "pushed"), **after("app.2", "pushed")),
            chain("app.0", call("sync", "pushed"), **after("app.1", "pushed")),
            chain("app.1", call("sync", "level"), **after("app.0", "pushed")),
            chain("app.2", call("sync", "level"), **after("app.1", "level")),
            chain("app.0", call("sync"), call("all", "end", include_docs=True), **after("app.2", "level")),
        ]
        trace = self.run_against(
            database, steps, count=3, expect=["diverged == 0", {"who": "app", "event": "error", "count": 0}]
        )

        wanted = database.leaves
        self.assertEqual([len(wanted[name][1]) for name in ("bulk-000", "att-large", "conflict-tie")], [3, 3, 3])
        for node in ("app.0", "app.1", "app.2"):
            self.assertEqual(leaves(trace, node), wanted)
        self.assertEqual(
            database.raw("GET", urllib.parse.quote("客户/1", safe="") + "/%E7%85%A7%E7%89%87.bin")[1], photo
        )

        def comparable(document):
            """CouchDB's digest of a text is that of its compressed form, so it is made anew from the bytes."""
            for entry in document.get("_attachments", {}).values():
                if "data" in entry:
                    data = base64.b64decode(entry.pop("data"))
                    digest = "md5-" + base64.b64encode(hashlib.md5(data).digest()).decode()
                    entry.update(digest=digest, length=len(data), stub=True)
            return document

        theirs = database.call("GET", "_all_docs?include_docs=true&attachments=true")["rows"]
        self.assertEqual(
            [row["doc"] for row in reply(trace, "app.0", "end")["rows"]], [comparable(row["doc"]) for row in theirs]
        )

    def test_a_continuous_sync_goes_on_from_its_checkpoint_after_a_crash(self):
        database = self.seeded()
        steps = [
            chain("app", call("sync", "level", continuous=True)),
            {
                "who": "app.0",
                "do": "crash",
                "for": "100ms",
                "when": {"event": "reply", "where": {"tag": "level"}, "nth": 1},
            },
            chain("app.1", call("post", _id="late"), when={"who": "app.0", "event": "started"}, after="500ms"),
            chain("app.0", call("get", "end", docid="late"), when={"event": "stored", "where": {"id": "late"}}),
        ]
        trace = self.run_against(database, steps, count=2)
        self.assertEqual(leaves(trace, "app.0"), database.leaves)
        restart = next(index for index, line in enumerate(trace) if line.get("event") == "started")
        listings = [
            line
            for line in trace[restart:]
            if (line.get("event"), line["node"], line.get("type")) == ("sent", "app.0", "changes")
        ]
        # From the start, it would take two batches before the first long poll.
        self.assertLessEqual(len(listings), 2)

    def test_couchdb_passes_the_replication_suite(self):
        database = self.create()
        database.call("PUT", "_security", {})
        suite = PROJECT / "Scenarios/Conformance/Convertigo/Replication"
        squall = self.squall(
            "run", suite, "--jobs", 1, "--target", f"hub={HOST}:{database.port}", "--set", "db=" + database.path
        )
        self.assert_status(squall, squall.wait())
        self.assertEqual(len(squall.runs), 6)
