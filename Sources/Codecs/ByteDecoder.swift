import SquallCore

/// Turns bytes into messages, however the bytes were split or joined on the way.
///
/// A decoder resumes where it stopped, and never traps on what a peer sent. After an error it is spent.
package protocol ByteDecoder {
    associatedtype Message
    associatedtype Failure: Error

    mutating func append(_ bytes: Bytes)
    /// The next whole message, or nil until more bytes arrive.
    mutating func next() throws(Failure) -> Message?
}
