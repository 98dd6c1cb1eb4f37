"""The same requests to an open database and to CouchDB, whose answers must agree."""

import json
import random
import urllib.parse

from couch import CouchCase, Database, comparable

PNG = {"content_type": "image/png", "data": "UE5HIGJ5dGVz", "revpos": 1}
IMAGE = {"Content-Type": "image/png"}
DESIGN = {
    "_id": "_design/app",
    "_rev": "1-a",
    "lib": {"ages": "exports.adult = 18;"},
    "filters": {
        "kind": "function (doc, req) { return doc.kind === req.query.kind; }",
        "adult": "function (doc) { return doc.age >= require('lib/ages').adult; };",
        "torn": "function (doc) { return doc._conflicts || doc._deleted; }",
        "deep": "function (doc) { return doc._revisions.start > 1; }",
        "posted": "function (doc, req) { return req.method === 'POST' && doc._attachments; }",
    },
    "views": {"tagged": {"map": "function (doc) { if (doc.tags) emit(doc._id); }"}},
}
DOCUMENTS = [
    {"_id": "ann", "_rev": "1-a", "kind": "person", "age": 31, "tags": ["a", "b"], "home": {"city": "Oslo"}},
    {"_id": "Bob", "_rev": "1-a", "kind": "person", "age": 7, "tags": [], "pets": [{"n": 1}, {"n": 5, "m": 2}]},
    {"_id": "torn", "_revisions": {"start": 2, "ids": ["c", "a"]}, "kind": "note", "age": 1.5},
    {"_id": "torn", "_revisions": {"start": 2, "ids": ["b", "a"]}, "kind": "person", "age": 40},
    {"_id": "torn", "_revisions": {"start": 3, "ids": ["e", "d", "a"]}, "_deleted": True},
    {"_id": "gone", "_revisions": {"start": 2, "ids": ["b", "a"]}, "_deleted": True, "kind": "person"},
    {"_id": "file", "_rev": "1-a", "kind": "Note", "age": None, "_attachments": {"a/b.png": PNG}},
    {"_id": "é/1", "_rev": "1-a", "kind": "é", "age": "7", "a.b": 1, "home": [3, {"city": "Rome"}], "tags": [["a"]]},
    DESIGN,
]
VALUES = [None, True, 0, 1, 7, 7.0, 31, -3, "7", "a", "ann", "B", "note", "person", [], ["a"], ["a", "b"], {}, {"n": 1}]
FIELDS = ["_id", "_deleted", "_conflicts", "kind", "age", "tags", "tags.0", "home", "home.city", "home.1.city", "a\\.b"]
FIELDS += ["pets", "absent", "age.absent"]
PATTERNS = ["", "^p", "(?i)^note$", "e$", "^.$", "^..$", r"\d", "[A-Z]o|nn"]


def at(path, **parameters):
    """JSON where CouchDB wants that, and text otherwise."""
    query = {k: v if isinstance(v, str) and not k.endswith("key") else json.dumps(v) for k, v in parameters.items()}
    return f"{path}?{urllib.parse.urlencode(query)}"


def condition(chance, depth):
    """On one value."""
    simple = [
        {chance.choice(["$eq", "$ne", "$lt", "$lte", "$gt", "$gte"]): chance.choice(VALUES)},
        {chance.choice(["$in", "$nin", "$all"]): chance.sample(VALUES, chance.randrange(3))},
        {"$exists": chance.random() < 0.5},
        {"$type": chance.choice(["null", "boolean", "number", "string", "array", "object"])},
        {"$size": chance.randrange(3)},
        {"$mod": [chance.choice([2, 3, -4]), chance.randrange(2)]},
        {"$regex": chance.choice(PATTERNS)},
    ]
    if depth == 0 or chance.random() < 0.6:
        return chance.choice(simple)
    inner = condition(chance, depth - 1)
    return chance.choice(
        [
            {"$not": inner},
            {**inner, **chance.choice(simple)},
            {chance.choice(["$and", "$or"]): [inner, chance.choice(simple)]},
            {chance.choice(["$elemMatch", "$allMatch", "$keyMapMatch"]): inner},
            {chance.choice(["n", "m", "city"]): inner},
        ]
    )


def selector(chance, depth=2):
    if depth == 0 or chance.random() < 0.6:
        value = condition(chance, 2) if chance.random() < 0.8 else chance.choice(VALUES)
        return {chance.choice(FIELDS): value}
    parts = [selector(chance, depth - 1) for _ in range(chance.randrange(3))]
    return chance.choice([{"$and": parts}, {"$or": parts}, {"$nor": parts}, {"$not": selector(chance, depth - 1)}])


FLAGS = ["conflicts", "deleted_conflicts", "revs", "revs_info", "meta", "local_seq", "attachments", "latest"]
READS = [
    *(("GET", at(name, **{flag: True})) for name in ("torn", "file", "gone", "absent") for flag in FLAGS),
    *(("GET", at("torn", rev="2-b", **{flag: True})) for flag in FLAGS),
    *(("GET", at("torn", open_revs=revs, latest=latest)) for revs in ("all", ["1-a"], ["9-z"]) for latest in (True, False)),
    *((method, name) for method in ("GET", "HEAD") for name in ("ann", "%C3%A9%2F1", "_design/app", "file/a/b.png", "x/y")),
    ("GET", at("gone", rev="2-b")),
    ("GET", at("file", atts_since=["1-a"])),
    ("GET", at("file", atts_since=[], att_encoding_info=True, r=1)),
    *(("GET", "ann", None, {"If-None-Match": tag}) for tag in ('"1-a"', '"1-b"', '"1-b", "1-a"')),
    *(("GET", "file/a/b.png", None, {"Range": "bytes=" + part}) for part in ("1-2", "4-", "-3", "2-99", "50-60", "x")),
    *(
        ("GET", at("_all_docs", **options))
        for options in [
            {},
            {"skip": 2, "limit": 2, "update_seq": True},
            {"skip": 99},
            {"limit": 0},
            {"key": "file"},
            {"key": "gone"},
            {"startkey": "b"},
            {"start_key": "b", "end_key": "torn", "inclusive_end": False, "skip": 1},
            {"startkey": "g", "descending": True, "limit": 2},
            {"startkey": "ann", "endkey": "file", "skip": 9},
            {"startkey": "z", "endkey": "a"},
            {"startkey": "ann", "startkey_docid": "b", "sorted": False},
            {"startkey_docid": "b", "endkey_docid": "g"},
            {"keys": ["torn", "gone", "absent", 7], "include_docs": True, "conflicts": True},
            {"include_docs": True, "conflicts": True, "attachments": True, "stale": "ok"},
            {"include_docs": "yes"},
        ]
    ),
    ("POST", "_all_docs", {"keys": ["file", "ann"], "descending": True, "include_docs": True, "attachments": True}),
    ("POST", "_all_docs?limit=1", {"start_key": "b"}),
    *(
        ("GET", at("_changes", style=style, **options))
        for style in ("main_only", "all_docs")
        for options in [
            {"limit": 2},
            {"descending": True},
            {"descending": True, "limit": 2},
            {"include_docs": True, "conflicts": True, "attachments": True},
            {"filter": "_design"},
            {"filter": "_doc_ids", "doc_ids": ["torn", "absent", "_design/app"]},
            {"filter": "_view", "view": "app/tagged"},
            {"filter": "app/kind", "kind": "person", "include_docs": True},
            {"filter": "app/kind", "kind": "person", "limit": 1},
            {"filter": "app/adult"},
            {"filter": "app/torn"},
            {"filter": "app/deep"},
            {"filter": "app/adult", "feed": "longpoll"},
        ]
    ),
    ("POST", "_changes?filter=app/posted", {}),
    # These have the parameters that Couchbase Lite 1.x sends, on Android and on iOS.
    ("POST", "_changes?feed=normal&style=all_docs", {"feed": "normal", "since": None, "limit": None, "active_only": True}),
    ("POST", "_changes?style=all_docs&active_only=true", {"style": "all_docs", "accept_encoding": "gzip"}),
    *(("GET", at("_changes", filter=name)) for name in ("app/absent", "absent/a", "app", "_x", "_view", "_selector")),
    *(
        ("POST", "_changes?filter=_selector", {"selector": value})
        for value in [{}, [], {"$gt": 1}, {"a": {"$x": 1}}, {"a": {"$size": -1}}, {"$or": {}}, {"a": {"$regex": "("}}]
    ),
    ("POST", "_changes?filter=_doc_ids", {"doc_ids": [7]}),
    ("POST", "_bulk_get?revs=true", {"docs": [{"id": "torn"}, {"id": "torn", "rev": "2-b"}, {"id": "absent"}]}),
    ("POST", "_bulk_get?attachments=true", {"docs": [{"id": "file"}, {"id": "file", "atts_since": ["1-a"]}]}),
    ("POST", "_bulk_get?latest=true", {"docs": [{"id": "gone", "rev": "1-a"}, {"id": "ann", "rev": "9-z"}]}),
    ("POST", "_revs_diff", {"torn": ["2-b", "3-z"], "absent": ["1-a"]}),
    ("PUT", ""),
]
# `<rev>` is the last revision that a write made, and `<old>` the one before it.
WRITES = [
    ("POST", "", {"n": 1}),
    ("POST", "", {"_id": "new", "n": 1}),
    ("POST", "", {"_id": "new"}),
    ("POST", "", {"_id": "_new"}),
    ("POST", "", {}, {"Content-Type": "text/plain"}),
    ("PUT", "new", {"n": 2}, {"If-Match": '"<rev>"'}),
    ("PUT", "new?rev=<rev>", {"_rev": "1-a"}),
    ("PUT", "new?rev=<old>", {}),
    ("GET", "new?rev=<old>&revs=true"),
    ("PUT", "new/f?rev=<rev>", b"one", IMAGE),
    ("PUT", "new/f?rev=<old>", b"two", IMAGE),
    ("PUT", "new/f", b"two", IMAGE),
    ("PUT", "new/f?rev=9-z", b"two", IMAGE),
    ("PUT", "new/f", b"two", {**IMAGE, "If-Match": "<rev>"}),
    ("GET", "new/f?rev=<old>"),
    ("GET", "new?attachments=true"),
    ("DELETE", "new/g?rev=<rev>"),
    ("DELETE", "new/f"),
    ("DELETE", "new/f?rev=<rev>"),
    ("DELETE", "new"),
    ("DELETE", "new?rev=<old>"),
    ("DELETE", "new?rev=<rev>"),
    ("DELETE", "new?rev=<rev>"),
    ("GET", "new?rev=<rev>"),
    ("PUT", "new?rev=<rev>", {"n": 3}),
    ("PUT", "new", {"n": 3}),
    ("GET", "new?meta=true"),
    ("DELETE", "absent?rev=1-a"),
    ("PUT", "brief", {"_deleted": True}),
    ("PUT", "%FF", {}),
    ("PUT", "x/%FF", b"one", IMAGE),
    ("PUT", "fresh/f", b"", IMAGE),
    ("GET", "fresh"),
    ("DELETE", "torn?rev=2-b"),
    ("GET", "torn?meta=true"),
    ("POST", "_bulk_docs", {"docs": [{"_id": "ann"}, {"_id": "Bob", "_rev": "1-a", "_deleted": True}]}),
    ("PUT", "_local/mark", {"n": 1}),
    ("PUT", "_local/mark?rev=0-1", {"n": 2}),
    ("GET", "_local/mark"),
    ("HEAD", "_local/mark"),
    ("DELETE", "_local/mark?rev=0-2"),
    ("GET", "_local/mark"),
    ("DELETE", "_local/mark"),
    ("PUT", "_local/mark", {"_deleted": True}),
    ("GET", "_changes?include_docs=true"),
    ("PUT", "later?batch=ok", {}),
]
UNSERVED = [
    *(("GET", path) for path in ("_security", "_design_docs", "_local_docs", "_index", "_design/app/_view/tagged")),
    *(("POST", path, {}) for path in ("_find", "_purge", "_compact", "_all_docs/queries", "ann")),
    ("DELETE", ""),
    ("COPY", "ann"),
    *(("GET", target) for target in ("?x=1", "ann?deleted=true", "_all_docs?group=true", "file/a/b.png?x=1")),
    *(("GET", "_changes?" + query) for query in ("x=1", "feed=eventsource", "style=x", "doc_ids=[]", "descending=true&since=1")),
    ("POST", "_changes", {"selector": {}}),
    ("POST", "_changes?filter=_selector", {"selector": {}, "fields": []}),
    ("POST", "_changes?filter=_selector", {"selector": {"$text": "a"}}),
    ("POST", "_bulk_docs", {"docs": [{}], "all_or_nothing": True}),
    ("POST", "_bulk_docs", {"docs": [{"_id": "_local/a"}]}),
    ("POST", "_bulk_get", {"docs": []}, {"Accept": "multipart/mixed"}),
    ("PUT", "x?colour=red", {}),
]


def answer(side, method, target, *rest):
    """Of an error only the name counts. A list's tag is CouchDB's own."""
    status, headers, body = side.exchange(method, target, *rest)
    if body and headers["Content-Type"] == "application/json":
        body = json.loads(body)
    if "descending=" in target or "doc_ids=" in target:
        # CouchDB miscounts here, even below zero.
        body.pop("pending", None)
    tag = None if target.startswith(("_all_docs", "_changes", "_local")) else headers["ETag"]
    return status, tag, headers["Content-Range"], body["error"] if status >= 400 and body else body


class AnswerTests(CouchCase):
    maxDiff = None

    def test_reads_get_couchdbs_answers(self):
        squall, ours, theirs = self.pair(DOCUMENTS)
        for request in READS:
            with self.subTest(request):
                self.assertEqual(comparable(answer(ours, *request)), comparable(answer(theirs, *request)))
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())

    def test_writes_get_couchdbs_answers(self):
        squall, ours, theirs = self.pair(DOCUMENTS)

        def answers(side):
            made = ["", ""]
            for method, target, *rest in WRITES:
                target = target.replace("<rev>", made[-1]).replace("<old>", made[-2])
                if len(rest) == 2:
                    rest[1] = {name: value.replace("<rev>", made[-1]) for name, value in rest[1].items()}
                status, _, part, body = whole = answer(side, method, target, *rest)
                is_write = method != "GET" and isinstance(body, dict) and "rev" in body
                made += [body["rev"]] if is_write else []
                # CouchDB tags some writes and not others.
                yield comparable((status, part, body) if is_write else whole)

        for request, our, their in zip(WRITES, answers(ours), answers(theirs), strict=True):
            with self.subTest(request):
                self.assertEqual(our, their)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())

    def test_the_server_and_the_database_describe_themselves_as_couchdb_does(self):
        _, ours, theirs = self.pair(DOCUMENTS)
        our, their = (comparable(side.call("GET")) for side in (ours, theirs))
        self.assertEqual(our["sizes"].keys(), their["sizes"].keys())
        own = dict.fromkeys(["db_name", "sizes", "instance_start_time"])
        self.assertEqual({**our, **own}, {**their, **own})
        welcome = Database(ours.port, "/convertigo/fullsync").call("GET")
        self.assertEqual(welcome["version"], self.couch.call("GET")["version"])

    def test_random_selectors_pass_the_same_revisions(self):
        _, ours, theirs = self.pair(DOCUMENTS)
        chance, outcomes = random.Random(7), set()
        for _ in range(300):
            style = chance.choice(["main_only", "all_docs"])
            request = "POST", "_changes?filter=_selector&style=" + style, {"selector": selector(chance)}
            with self.subTest(request):
                our, their = (comparable(side.call(*request)["results"]) for side in (ours, theirs))
                self.assertEqual(our, their)
                outcomes.add(str(their))
        self.assertGreater(len(outcomes), 20)

    def test_what_is_not_served_says_so_and_changes_nothing(self):
        _, ours, _ = self.pair(DOCUMENTS)
        before = ours.leaves
        for request in UNSERVED:
            with self.subTest(request):
                status, body = ours.raw(*request)
                self.assertIn(status, (400, 403, 406))
                self.assertIn("not served", json.loads(body)["reason"])
        self.assertEqual(ours.leaves, before)

    def test_couchdb_replicates_from_us_through_a_filter_as_from_itself(self):
        squall, ours, theirs = self.pair(DOCUMENTS)
        for options, ids in [
            ({"selector": {"kind": "person", "age": {"$gt": 10}}}, {"ann", "torn"}),
            ({"filter": "app/kind", "query_params": {"kind": "person"}}, {"ann", "Bob", "torn", "gone"}),
            ({"doc_ids": ["file"]}, {"file"}),
        ]:
            with self.subTest(options):
                copies = self.create(), self.create()
                for pair in zip((ours, theirs), copies, strict=True):
                    source, target = ({"url": side.url, "headers": side.headers} for side in pair)
                    self.couch.call("POST", "_replicate", {"source": source, "target": target, **options})
                self.assertEqual(copies[0].leaves, copies[1].leaves)
                self.assertEqual(copies[0].leaves.keys(), ids)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())
