// SquallConvertigo models Convertigo: calls over HTTP, and offline databases that replicate as CouchDB's do.
//
// `Convertigo.description` lists everything, and is the place to start. Client/ and Server/ hold the machines. Both
// keep documents in Store/, and query them with Views/ and Filters/. Replication/ copies documents between the two.
// Wire/ holds the requests and replies, Rules/ the checker, and Containers/ the lists that the indexes are made of.
