// SquallRealPeers joins real clients and servers to a run.
//
// `Wiring` says which nodes listen for real clients, and which are replaced by real servers. `Bridge` paces the run by
// the wall clock, and gives each real peer's node a `RealPeerMachine`, which copies bytes between real Sockets/ and
// simulated streams. At the end, a `HealthCheck` asks whether each real server is still alive.
