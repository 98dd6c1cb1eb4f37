// SquallSimulator owns simulated time and everything that lies between two machines.
//
// `Simulator.advance(before:)` takes events from the timing wheel in Time/, gives them to the machines on their Hosts/,
// and carries out the effects that the machines ask for. Bytes travel through TCP/ and Network/, or through Radio/
// among nodes that Mobility/ moves.
//
// The simulator calls nobody. It leaves a queue of records for its caller to read, and `Taps` says which kinds.
