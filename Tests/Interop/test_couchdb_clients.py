"""CouchDB's Python clients. Each story is played against Squall and against CouchDB, and yields what it sees."""

import asyncio
import base64
import contextlib

import aiocouch
import couchdb
from couch import CouchCase, comparable
from ibm_cloud_sdk_core import ApiException
from ibm_cloud_sdk_core.authenticators import BasicAuthenticator
from ibmcloudant import ChangesFollower, PagerType, Pagination
from ibmcloudant import cloudant_v1 as cloudant

RIVALS = [{"_id": "torn", "_rev": rev, "n": n} for n, rev in enumerate(["1-a", "1-b"])]
ODD = {"_id": "_design/app", "filters": {"odd": "function (doc) { return doc.n % 2; }"}}
BYTES = bytes(range(256))


def failure(kind, action, *arguments, **options):
    try:
        action(*arguments, **options)
    except kind as error:
        return type(error).__name__, getattr(error, "status_code", None)
    raise AssertionError(f"{action} did not fail")


def with_couchdb_python(url, name):
    server = couchdb.Server(url)
    server.resource.credentials = "admin", "admin"
    database = server[name]
    yield server.version(), name in server, len(database)
    yield database.update([{"_id": f"doc-{n}", "n": n} for n in range(7)])
    for rival in RIVALS:
        database.update([rival], new_edits=False)
    database["_design/app"] = dict(ODD)
    yield database.save(nameless := {"text": "héllo 🚀"})
    del database[nameless["_id"]]
    document = database["doc-1"]
    document["n"] = 11
    yield database.save(document), database["doc-1"], database["doc-1"]
    yield failure(couchdb.ResourceConflict, database.save, {"_id": "doc-1"})
    database.put_attachment(document, BYTES, "a.png")
    yield database.get_attachment("doc-1", "a.png").read(), database.get("doc-1", attachments=True)
    database.delete_attachment(document, "a.png")
    yield list(database.revisions("doc-1")), database.get("doc-1", revs_info=True)
    database.delete(database["doc-2"])
    yield failure(couchdb.ResourceNotFound, database.__getitem__, "doc-2"), "doc-2" in database, "doc-3" in database
    yield database.get("torn", conflicts=True), len(database), list(database), database.info()["doc_del_count"]
    rows = database.view("_all_docs", startkey="doc-3", limit=2, include_docs=True)
    yield list(rows), rows.offset, rows.total_rows, list(database.iterview("_all_docs", 2))
    yield database.changes(filter="app/odd"), database.changes(filter="_selector", _selector={"selector": {"n": 4}})
    yield list(database.changes(feed="continuous", include_docs=True, timeout=1))


async def with_aiocouch(url, name):
    async with aiocouch.CouchDB(url, user="admin", password="admin") as server:
        database = await server.create(name, exists_ok=True)
        yield (await server.info())["version"]
        async with database.create_docs() as bulk:
            for n in range(5):
                bulk.create(f"doc-{n}", data={"n": n})
        document = await database.create("a/b", data={"text": "héllo"})
        yield (await document.save()).etag, await document.info()
        stale = await database["a/b"]
        await document.attachment("a.png").save(BYTES, "image/png")
        yield await document.attachment("a.png").fetch(), await document.attachment("b.png").exists()
        stale["text"] = "late"
        yield type((await asyncio.gather(stale.save(), return_exceptions=True))[0]).__name__
        await document.fetch(discard_changes=True)
        await document.attachment("a.png").delete()
        yield await document.revs(), await document.conflicts()
        async with database.update_docs(["doc-1", "doc-2"]) as bulk:
            async for each in bulk:
                each["n"] *= 10
        yield (await (await database["doc-3"]).delete()).status
        yield [key async for key in database.akeys()], [each.json async for each in database.docs(prefix="doc-")]
        listing = await database.all_docs.get(skip=1, limit=2)
        yield listing.offset, listing.total_rows, list(listing.keys()), (await database.info())["doc_count"]
        yield [event.json async for event in database.changes(include_docs=True)]
        async with contextlib.aclosing(database.changes(feed="continuous")) as feed:
            yield [(await anext(feed)).id for _ in range(3)]


def with_ibmcloudant(url, name):
    service = cloudant.CloudantV1(BasicAuthenticator("admin", "admin"))
    service.set_service_url(url)
    documents = [cloudant.Document(_id=f"doc-{n}", n=n) for n in range(5)]
    yield service.get_server_information().result["version"], service.head_database(name).status_code
    yield service.post_bulk_docs(name, cloudant.BulkDocs(documents)).result
    for rival in RIVALS:
        service.post_bulk_docs(name, {"docs": [rival], "new_edits": False})
    service.put_design_document(name, "app", ODD)
    made = service.post_document(name, {"_id": "made", "text": "héllo"}).result
    made = service.put_document(name, "made", {"text": "again"}, if_match=made["rev"]).result
    yield made, service.head_document(name, "made").headers["ETag"]
    yield failure(ApiException, service.put_document, name, "made", {})
    yield failure(ApiException, service.get_document, name, "made", if_none_match=f'"{made["rev"]}"')
    made = service.put_attachment(name, "made", "a.png", BYTES, "image/png", rev=made["rev"]).result
    yield service.get_attachment(name, "made", "a.png").result.content
    yield base64.b64decode(service.get_document(name, "made", attachments=True).result["_attachments"]["a.png"]["data"])
    yield service.delete_attachment(name, "made", "a.png", rev=made["rev"]).result
    yield service.get_document(name, "torn", meta=True).result
    yield service.delete_document(name, "doc-2", rev=service.get_document(name, "doc-2").result["_rev"]).result
    yield failure(ApiException, service.get_document, name, "doc-2")
    information = cloudant.DatabaseInformation.from_dict(service.get_database_information(name).result)
    yield information.doc_count, information.doc_del_count
    yield service.post_all_docs(name, include_docs=True, conflicts=True, start_key="doc-3", limit=5).result
    yield service.post_bulk_get(name, [{"id": "doc-1"}, {"id": "torn", "rev": "1-a"}], revs=True).result
    yield service.post_changes(name, filter="_selector", selector={"n": {"$gte": 3}}, include_docs=True).result
    yield service.post_changes(name, filter="app/odd", style="all_docs").result
    yield service.put_local_document(name, "mark", {"n": 1}).result, service.get_local_document(name, "mark").result
    pages = Pagination.new_pagination(service, PagerType.POST_ALL_DOCS, db=name, limit=2)
    yield [row.id for row in pages.rows()]
    yield [change.id for change in ChangesFollower(service, db=name, error_tolerance=0).start_one_off()]


class ClientTests(CouchCase):
    maxDiff = None

    def assert_same(self, story):
        squall, *sides = self.pair()
        ours, theirs = (comparable(list(story(side.url.rpartition("/")[0], side.name))) for side in sides)
        self.assertEqual(ours, theirs)
        self.assert_status(squall, squall.interrupt())
        self.assertEqual(squall.broken, set())

    def test_couchdb_python(self):
        self.assert_same(with_couchdb_python)

    def test_aiocouch(self):
        async def gather(url, name):
            return [result async for result in with_aiocouch(url, name)]

        self.assert_same(lambda url, name: asyncio.run(gather(url, name)))

    def test_ibmcloudant(self):
        self.assert_same(with_ibmcloudant)
