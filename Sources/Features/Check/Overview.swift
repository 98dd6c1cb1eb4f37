// SquallCheck judges a capture that was made anywhere, with the same checkers that judge a run.
//
// Start at `CaptureChecker`. Files/ reads the frames of pcap and pcapng. Streams/ reassembles TCP, and takes off proxy
// headers and TLS/. `ConnectionTable` turns the plain streams into the records that a simulator would have made, and
// `ViolationIndex` finds the frame of each violation.
