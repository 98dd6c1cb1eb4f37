"""The same views over the same documents, on a simulated device and in CouchDB."""

import json
import random
import urllib.parse

from couch import CouchCase, call, chain

WORDS = [
    "",
    "10",
    "2",
    "a",
    "A",
    "á",
    "a\u0301",
    "aa",
    "Aa",
    "ab",
    "b",
    "B",
    "Z",
    "中",
    "ß",
    "ss",
    "🚀",
    "a b",
    "a-b",
    "é",
]
KEYS = [None, False, True, -1.5, 0, 2, 10, 1e21, *WORDS, *map(chr, range(32, 127))]
KEYS += [
    [],
    [None],
    ["a"],
    ["a", 1],
    ["a", 1, 2],
    ["a", 2],
    ["A"],
    [[]],
    ["b", {}],
    {},
    {"a": 1},
    {"a": 2},
    {"b": 1, "a": 2},
]

BY_KEY = "function (doc) { emit(doc.key, doc.n); }"
BY_DAY = "function (doc) { if (doc.day) emit(doc.day, doc.n); };"
VIEWS = {
    "keys": {"map": BY_KEY},
    "conflicts": {"map": "// Finds them.\nfunction (doc) { if (doc._conflicts) emit(doc._conflicts); }; // That is all."},
    "modules": {"map": "function (doc) { emit(require('views/lib/outer').twice(doc.n)); }"},
    "frozen": {"map": "function (doc) { emit(doc.n % 4 ? doc.n : doc.words.sort()); }"},
    "count": {"map": BY_KEY, "reduce": "_count"},
    "sum": {"map": BY_DAY, "reduce": "_sum"},
    "stats": {"map": BY_DAY, "reduce": "_stats"},
    "columns": {
        "map": "function (doc) { if (doc.day) emit(doc.day[0], doc.n % 2 ? doc.day : doc.n); }",
        "reduce": "_sum",
    },
    "members": {"map": "function (doc) { if (doc.day) emit(doc.day[0], {n: doc.n, one: 1}); }", "reduce": "_sum"},
    "script": {"map": BY_DAY, "reduce": "function (keys, values, again) { return Math.max.apply(null, values); }"},
    "words": {"map": "function (doc) { doc.words.forEach(function (word) { emit([word, word.length]); }); }"},
    "links": {"map": "function (doc) { if (doc.n < 9) emit(doc.n, {_id: 'doc-' + (doc.n + 1)}); }"},
    "dates": {
        "map": "function (doc) { if (doc.day) emit(new Date(Date.UTC.apply(null, doc.day)), doc.words.slice().sort()); }"
    },
}
LIBRARY = {"outer": "exports.twice = require('./inner');", "inner": "module.exports = function (n) { return 2 * n; };"}
QUERIES = [
    *((view, {}) for view in VIEWS),
    *((view, {"group_level": level}) for view in ("sum", "stats", "script", "columns", "members") for level in (1, 2)),
    ("keys", {"descending": True}),
    ("keys", {"startkey": "a", "endkey": "B"}),
    ("keys", {"startkey": "a", "endkey": "b", "inclusive_end": False}),
    ("keys", {"startkey": ["b"], "endkey": 2, "descending": True, "skip": 3, "limit": 40}),
    ("keys", {"key": "á"}),
    ("keys", {"keys": ["b", 2, "absent", ["a"], "b"]}),
    ("keys", {"keys": ["b", 2], "descending": True}),
    ("keys", {"startkey": "a", "startkey_docid": "doc-2", "endkey": "b", "endkey_docid": "doc-2"}),
    ("keys", {"limit": 5, "include_docs": True}),
    ("keys", {"limit": 0}),
    ("links", {"include_docs": True}),
    ("count", {"group": True, "startkey": "aa"}),
    ("count", {"group": True, "keys": [2, "b", "absent"]}),
    ("count", {"key": "absent"}),
    ("sum", {"reduce": False, "startkey": [2025, 2], "endkey": [2025, {}]}),
    ("sum", {"group": True, "descending": True, "skip": 2, "limit": 7}),
    (None, {}),
    (None, {"startkey": "doc-2", "endkey": "doc-10", "descending": True, "limit": 9, "include_docs": True}),
    (None, {"keys": ["doc-7", "doc-5", "absent"]}),
]
REFUSED = [
    ("keys", {"startkey": "b", "endkey": "a"}),
    ("keys", {"reduce": True}),
    ("keys", {"group": True}),
    ("keys", {"limit": -1}),
    ("sum", {"include_docs": True}),
    ("absent", {}),
]


def target(view, options):
    query = {name: value if name.endswith("docid") else json.dumps(value) for name, value in options.items()}
    return (f"_design/app/_view/{view}?" if view else "_all_docs?") + urllib.parse.urlencode(query)


def query(view, options, tag):
    return call("view", tag, ddoc="app", view=view, **options) if view else call("all", tag, **options)


class ViewTests(CouchCase):
    maxDiff = 4000

    def test_views_give_couchdbs_rows(self):
        database, chance = self.create(), random.Random(7)
        documents = [
            {"_id": f"doc-{n}", "n": n, "key": key} for n, key in enumerate(chance.sample(KEYS * 2, 2 * len(KEYS)))
        ]
        # The others make the view of words throw.
        for document in documents[::2]:
            document["day"] = [chance.randint(2024, 2026), chance.randint(1, 4), chance.randint(1, 3)]
            document["words"] = chance.sample(WORDS, 3)
        database.call("POST", "_bulk_docs", {"docs": [*documents, {"_id": "_design/app", "views": {**VIEWS, "lib": LIBRARY}}]})
        database.call("PUT", "doc-9?new_edits=false", {"_rev": "1-0", "n": 9})

        # Each index is built before these edits, and brought up to date after them.
        edits = [call("delete", docid="doc-5"), call("post", _id="doc-6", _use_policy="merge", key="moved", n=1000)]
        edits += [call("post", _id="new", key="a", n=7, day=[2025, 2, 2], words=["a"])]
        steps = [
            chain(
                "app.0",
                call("replicate_pull"),
                *(query(view, {}, "") for view in VIEWS),
                *edits,
                *(query(view, options, f"q{index}") for index, (view, options) in enumerate(QUERIES)),
                call("create", "asked"),
                call("replicate_push", "end"),
            ),
            *(
                chain("app.0", query(view, options, f"r{index}"), when={"event": "reply", "where": {"tag": "asked"}})
                for index, (view, options) in enumerate(REFUSED)
            ),
        ]
        tagged = {line["tag"]: line for line in self.run_against(database, steps) if line.get("tag")}
        for index, (view, options) in enumerate(QUERIES):
            with self.subTest(view=view, **options):
                self.assertEqual(
                    json.loads(tagged[f"q{index}"]["data"])["rows"], database.call("GET", target(view, options))["rows"]
                )
        for index, (view, options) in enumerate(REFUSED):
            with self.subTest(view=view, **options):
                self.assertEqual(
                    tagged[f"r{index}"]["code"], json.loads(database.raw("GET", target(view, options))[1])["error"]
                )
