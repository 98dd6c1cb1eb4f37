// SquallMigratoryData models MigratoryData: subjects on a cluster that recovers what a client misses in a failover.
//
// `MigratoryData.description` lists everything, and is the place to start. Client/ and Server/ hold the machines, and
// Cluster/ the replication between servers. Wire/ holds the framing, which is Squall's own, and Rules/ the checker.
