/// What only the machine of a program needs, since it stands in for a whole kernel.
extension Context {
    package mutating func stopListening(on port: UInt16) { effects.append(.stopListening(port: port)) }

    /// Nil turns it off.
    package mutating func setKeepAlive(_ keepAlive: KeepAlive?, on stream: StreamID) {
        if streams.isOpen(stream) { effects.append(.keepAlive(stream, keepAlive)) }
    }

    /// After a turn that took long and may have left no record, lets the run show its progress and see Ctrl-C.
    package mutating func pause() { effects.append(.pause) }
}
