import CJavaScript
import SquallCodecs
import SquallCore

/// One map, reduce or filter function, in a JavaScript heap that has no clock, no randomness and no I/O.
final class Sandbox {
    enum Failure: Error {
        case threw(Bytes)
        /// The watchdog cut it short.
        case hung
    }

    private static var memoryLimit: ByteCount { .mebibytes(256) }
    private static let prelude: Bytes = Bytes(String(cString: squall_js_sandbox()))

    private let heap: OpaquePointer

    /// `unit` is a JSON list of the function's source and, if it has one, the design document that it may require from.
    init(compiling unit: Bytes) throws(Failure) {
        let seconds = Int32(Hang.patience.wholeSeconds)
        guard let heap = squall_js_open(Self.memoryLimit.bytes, seconds) else {
            throw .threw("there is no memory for it")
        }
        self.heap = heap
        _ = try run(Self.prelude)
        _ = try call("compile", unit)
    }

    deinit { squall_js_close(heap) }

    /// The keys and values that it emits for a document.
    func map(_ document: Bytes) throws(Failure) -> [(key: JSON, value: JSON)] {
        (try call("map", document).elements ?? []).map { ($0[step: "0"] ?? .null, $0[step: "1"] ?? .null) }
    }

    func reduce(_ rows: [Row]) throws(Failure) -> JSON {
        let keys = JSON.array(rows.map { .array([$0.key, .string($0.id)]) })
        return try call("reduce", JSON.array([keys, .array(rows.map(\.value))]).encoded())[step: "0"] ?? .null
    }

    func filter(_ document: Bytes, request: JSON) throws(Failure) -> Bool {
        try call("filter", [document, request.encoded()].jsonArray) == .bool(true)
    }

    private func call(_ name: String, _ argument: Bytes) throws(Failure) -> JSON {
        let result = try run("[\"\(name)\",\(Self.withSurrogates(argument))]")
        guard let json = try? JSON(parsing: result), json.fits(depth: 100) else {
            throw .threw("its result is nested too deeply")
        }
        return json
    }

    private func run(_ text: Bytes) throws(Failure) -> Bytes {
        let result = text.span.withUnsafeBufferPointer { squall_js_run(heap, $0.baseAddress, $0.count) }
        let output = Bytes(Array(UnsafeBufferPointer(start: result.text, count: result.length)))
        switch result.ending {
        case .returned: return output
        case .threw: throw .threw(output)
        case .hung: throw .hung
        }
    }

    /// Duktape would take a character beyond U+FFFF for one unit, where JavaScript has two.
    private static func withSurrogates(_ json: Bytes) -> Bytes {
        guard json.contains(where: { $0 >= 0xf0 }) else { return json }
        let pieces = json.text.unicodeScalars.map { scalar in
            scalar.value <= 0xffff ? String(scalar) : scalar.utf16.map { "\\u" + String($0, radix: 16) }.joined()
        }
        return Bytes(pieces.joined())
    }
}
