import SquallCore
import SquallWeb

/// The backends that share one RPC server's calls, in turn.
final class Pool {
    typealias Callee = (session: Session, handle: Bytes)

    /// A bit for each member that was found full and has ended no call since, so that no call looks at it again.
    final class FullMembers {
        private var words: [UInt64] = []

        func insert(_ position: Int) {
            while words.count <= position / 64 { words.append(0) }
            words[position / 64] |= 1 << (position % 64)
        }

        func remove(_ position: Int) { words[position / 64] &= ~(1 << (position % 64)) }

        func firstAbsent(from start: Int) -> Int {
            var position = start
            while position / 64 < words.count {
                let absent = ~words[position / 64] >> (position % 64)
                if absent != 0 { return position + absent.trailingZeroBitCount }
                position += 64 - position % 64
            }
            return position
        }
    }

    private(set) var members: OrderedTable<StreamID, Callee> = OrderedTable()
    private var full: FullMembers = FullMembers()
    private var turn: Int = 0

    func add(_ callee: Callee) { members.set(callee, for: callee.session.stream) }

    /// Another member takes its position, so the marks start afresh.
    func remove(_ session: Session) {
        members.remove(session.stream)
        full = FullMembers()
    }

    /// The next that has room, or else just the next.
    func next(limit: Int) -> Callee {
        let (count, start) = (members.values.count, turn % members.values.count)
        let position = first(in: start..<count, below: limit) ?? first(in: 0..<start, below: limit) ?? start
        turn = position + 1
        return members.values[position]
    }

    private func first(in positions: Range<Int>, below limit: Int) -> Int? {
        var position = full.firstAbsent(from: positions.lowerBound)
        while position < positions.upperBound {
            let session = members.values[position].session
            if session.load(of: .rpc) < limit { return position }
            full.insert(position)
            session.fullMarks.append((full, position))
            position = full.firstAbsent(from: position)
        }
        return nil
    }
}
