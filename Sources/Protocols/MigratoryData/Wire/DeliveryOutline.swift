import SquallCore

/// What a subscriber needs of a ``Delivery``, read where it lies. Every client reads its own copy, so this takes no
/// reference to the bytes and passes over the texts that only an application asks for.
struct DeliveryOutline {
    /// Reads numbers as a ``BinaryReader`` does. After a failure it lies beyond the end, and goes on with zeros.
    private struct Cursor {
        var offset: Int = 0

        mutating func number(in body: Span<UInt8>) -> Int {
            var (value, shift) = (0, 0)
            while offset < body.count, shift < 49 {
                let byte = body[offset]
                (value, shift, offset) = (value | Int(byte & 0x7f) &<< shift, shift &+ 7, offset &+ 1)
                if byte < 0x80 { return value }
            }
            offset = body.count &+ 1
            return 0
        }
    }

    let isSnapshot: Bool
    let stamp: Stamp
    let previous: Position
    let position: Position
    let id: Publication.ID
    let subject: Range<Int>
    let isGuaranteed: Bool
    let isCompressed: Bool
    /// The length of all but the content.
    let headLength: Int

    /// Nil just if a ``Delivery`` cannot be read from the body.
    init?(_ body: Span<UInt8>) {
        var cursor = Cursor()
        let kind = cursor.number(in: body)
        stamp = Stamp(epoch: cursor.number(in: body), number: cursor.number(in: body) &- 1)
        previous = Position(epoch: cursor.number(in: body), number: cursor.number(in: body) &- 1)
        position = Position(epoch: cursor.number(in: body), number: cursor.number(in: body) &- 1)
        id = Publication.ID(publisher: cursor.number(in: body), number: cursor.number(in: body))
        let subjectLength = cursor.number(in: body)
        subject = cursor.offset..<cursor.offset &+ subjectLength
        cursor.offset = subject.upperBound
        let (qos, retained, compressed) = (cursor.number(in: body), cursor.number(in: body), cursor.number(in: body))
        // The closure and the reply subject.
        for _ in 0..<2 {
            let length = cursor.number(in: body)
            cursor.offset &+= length
        }
        guard cursor.offset <= body.count, kind < Self.kindCount, qos | retained | compressed < 2 else { return nil }
        isSnapshot = kind == Self.snapshotPlace
        isGuaranteed = qos == Self.guaranteedPlace
        isCompressed = compressed == 1
        headLength = cursor.offset
    }

    private static let kindCount: Int = Delivery.Kind.allCases.count
    private static let snapshotPlace: Int = Delivery.Kind.snapshot.place
    private static let guaranteedPlace: Int = QoS.guaranteed.place
}
