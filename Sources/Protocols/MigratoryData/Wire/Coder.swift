import SquallCore

/// Something whose fields are listed once, for reading and writing alike.
protocol Layout {
    mutating func code(_ coder: inout some Coder)
}

/// An enum that goes on the wire as the place of its case, so new cases go at the end.
typealias Choice = CaseIterable & Equatable & RawRepresentable<String>

/// Writes each field that it is shown, or else fills it in.
protocol Coder {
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
struct BinaryWriter: Coder {
    private(set) var output: [UInt8] = [UInt8](capacity: 64)

    mutating func write(_ number: Int) {
        var rest = UInt(number)
        while rest >= 0x80 {
            output.append(UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        output.append(UInt8(rest))
    }

    mutating func write(text: Bytes) {
        write(text.count)
        output.append(text)
    }

    mutating func number(_ name: StaticString, _ value: inout Int) { write(value) }
    mutating func flag(_ name: StaticString, _ value: inout Bool) { write(value ? 1 : 0) }
    mutating func text(_ name: StaticString, _ value: inout Bytes) { write(text: value) }
    mutating func rest(_ name: StaticString, _ value: inout Bytes) { output.append(value) }

    mutating func choice<Value: Choice>(_ name: StaticString, _ value: inout Value) {
        write(Value.allCases.prefix { $0 != value }.count)
    }

    mutating func mark<Scale>(_ name: StaticString, _ value: inout Mark<Scale>) {
        write(value.epoch)
        write(value.number + 1)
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

    @inline(__always) mutating func read() -> Int {
        var (value, shift) = (0, 0)
        while offset < input.count, shift < 49 {
            let byte = input[offset]
            (value, shift, offset) = (value | Int(byte & 0x7f) &<< shift, shift &+ 7, offset &+ 1)
            if byte < 0x80 { return value }
        }
        return fail(shift < 49 ? .truncated : .hugeNumber)
    }

    @inline(__always) mutating func readText() -> Bytes {
        var length = read()
        if length > input.count - offset { length = fail(.truncated) }
        offset += length
        return length == 0 ? Bytes() : input.slice(offset - length..<offset)
    }

    @inline(__always) mutating func read<Value: Choice>(_: Value.Type) -> Value {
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

    @inline(__always) private mutating func read(below bound: Int) -> Int {
        let value = read()
        return value < bound ? value : fail(.unknownValue)
    }

    private mutating func fail(_ error: FrameError) -> Int {
        (failure, offset) = (failure ?? error, input.count)
        return 0
    }
}

extension Layout {
    var body: Bytes {
        var (fields, writer) = (self, BinaryWriter())
        fields.code(&writer)
        return Bytes(writer.output)
    }

    @inline(__always) mutating func fill(from body: Bytes) throws(FrameError) {
        var reader = BinaryReader(body)
        code(&reader)
        try reader.finish()
    }
}
