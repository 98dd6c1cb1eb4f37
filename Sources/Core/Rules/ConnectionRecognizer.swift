/// Reads the start of a captured connection, to tell whether it is one of its protocol's.
package protocol ConnectionRecognizer {
    /// `isKnownServer` says that another connection to the same address and port was the protocol's.
    mutating func add(_ change: StreamChange, fromClient: Bool, isKnownServer: Bool) -> Recognition
}

package enum Recognition {
    /// The connection is to be judged from its first change, or from the first after the last `skipped`.
    case own
    case undecided
    /// All so far was another application's, but a later request may be the protocol's.
    case skipped
    /// Nothing more on the connection can be the protocol's.
    case foreign
    /// A request is too large to tell.
    case unreadable
}
