import SquallCore

/// Something whose fields are listed once, for reading and writing alike.
protocol Layout {
    mutating func code(_ coder: inout some Coder & ~Copyable)
}

/// An enum that goes on the wire as the place of its case, so new cases go at the end.
typealias Choice = CaseIterable & Equatable & RawRepresentable<String>

extension CaseIterable where Self: Equatable {
    var place: Int {
        var place = 0
        for other in Self.allCases {
            if other == self { break }
            place &+= 1
        }
        return place
    }
}

/// Writes each field that it is shown, or else fills it in.
protocol Coder: ~Copyable {
    mutating func number(_ name: StaticString, _ value: inout Int)
    mutating func flag(_ name: StaticString, _ value: inout Bool)
    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value)
    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>)
    mutating func text(_ name: StaticString, _ value: inout Bytes)
    /// The last field, which needs no length.
    mutating func rest(_ name: StaticString, _ value: inout Bytes)
}

enum FrameError: Error {
    case truncated, leftOver, unknownValue, hugeNumber

    var complaint: String {
        switch self {
        case .truncated: "sent a frame that is cut short"
        case .leftOver: "sent a frame with bytes after its last field"
        case .unknownValue: "sent a type, flag or choice that does not exist"
        case .hugeNumber: "sent a number of more than seven bytes"
        }
    }
}

/// Numbers are LEB128, and a text is its length and its bytes.
protocol BinaryWriter: Coder, ~Copyable {
    mutating func write(number: Int)
    mutating func write(_ bytes: Span<UInt8>)
}

extension BinaryWriter where Self: ~Copyable {
    mutating func number(_ name: StaticString, _ value: inout Int) { write(number: value) }
    mutating func flag(_ name: StaticString, _ value: inout Bool) { write(number: value ? 1 : 0) }
    mutating func rest(_ name: StaticString, _ value: inout Bytes) { write(value.span) }

    mutating func text(_ name: StaticString, _ value: inout Bytes) {
        write(number: value.count)
        if !value.isEmpty { write(value.span) }
    }

    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value) { write(number: value.place) }

    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>) {
        write(number: value.epoch)
        write(number: value.number + 1)
    }
}

/// Only counts the bytes, so that they can then be written into one buffer of the right size.
struct BinarySizer: BinaryWriter {
    private(set) var size: Int = 0

    mutating func write(number: Int) { size &+= number < 0x80 ? 1 : (70 &- number.leadingZeroBitCount) / 7 }
    mutating func write(_ bytes: Span<UInt8>) { size &+= bytes.count }
}

extension ByteWriter: BinaryWriter {
    mutating func write(number: Int) {
        var rest = UInt(number)
        while rest >= 0x80 {
            write(UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        write(UInt8(rest))
    }
}

/// After a failure it goes on with zeros, so that a layout needs no error handling.
struct BinaryReader: Coder {
    /// All numbers are below this, so sums of them never overflow and JSON holds them exactly.
    static var numberLimit: Int { 1 << 49 }

    private let input: Bytes
    private var offset: Int = 0
    private(set) var failure: FrameError?

    init(_ input: Bytes) { self.input = input }

    var isAtEnd: Bool { offset == input.count }

    func finish() throws(FrameError) { if let error = failure ?? (isAtEnd ? nil : .leftOver) { throw error } }

    mutating func read() -> Int {
        guard offset < input.count, case let byte = input[offset], byte < 0x80 else { return readLongNumber() }
        offset &+= 1
        return Int(byte)
    }

    private mutating func readLongNumber() -> Int {
        var (value, shift, index) = (0, 0, offset)
        while index < input.count, shift < 49 {
            let byte = input[index]
            (value, shift, index) = (value | Int(byte & 0x7f) &<< shift, shift &+ 7, index &+ 1)
            guard byte < 0x80 else { continue }
            offset = index
            return value
        }
        return fail(shift < 49 ? .truncated : .hugeNumber)
    }

    mutating func readText() -> Bytes {
        var length = read()
        if length > input.count - offset { length = fail(.truncated) }
        offset += length
        return length == 0 ? Bytes() : input.slice(offset - length..<offset)
    }

    mutating func read<Value: Choice>(_: Value.Type) -> Value {
        let all = Value.allCases
        return all[all.index(all.startIndex, offsetBy: read(below: all.count))]
    }

    mutating func number(_ name: StaticString, _ value: inout Int) { value = read() }
    mutating func flag(_ name: StaticString, _ value: inout Bool) { value = read(below: 2) == 1 }
    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value) { value = read(Value.self) }
    mutating func text(_ name: StaticString, _ value: inout Bytes) { value = readText() }

    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>) {
        value = Mark(epoch: read(), number: read() - 1)
    }

    mutating func rest(_ name: StaticString, _ value: inout Bytes) {
        (value, offset) = (input.slice(offset..<input.count), input.count)
    }

    private mutating func read(below bound: Int) -> Int {
        let value = read()
        return value < bound ? value : fail(.unknownValue)
    }

    private mutating func fail(_ error: FrameError) -> Int {
        (failure, offset) = (failure ?? error, input.count)
        return 0
    }
}

extension Layout {
    /// Mutating only so that its fields are read where they lie.
    mutating func size() -> Int {
        var sizer = BinarySizer()
        code(&sizer)
        return sizer.size
    }

    var body: Bytes {
        var fields = self
        return Bytes(capacity: fields.size()) { fields.code(&$0) }
    }

    mutating func fill(from body: Bytes) throws(FrameError) {
        var reader = BinaryReader(body)
        code(&reader)
        try reader.finish()
    }
}
