import SquallCore
import SquallModel

/// Reads the frames of one file format from a stream, which it closes in the end.
protocol FrameReader: AnyObject {
    /// Nil at the end of the file.
    func next() throws(FormatError) -> CapturedFrame?
}

/// The stream does not go on as its format says.
struct FormatError: Error {
    let reason: String

    init(_ reason: String) { self.reason = reason }
}

/// One frame, taken apart while the reader's buffer still holds it.
struct CapturedFrame {
    /// Nil if the file gives none, or if the interface is of no interest and so may have a clock of its own.
    let timestamp: Timestamp?
    /// Whether the snap length cut it.
    let isShort: Bool
    let content: Result<CapturedSegment, SkipReason>

    /// `length` is that on the wire.
    init(_ bytes: Span<UInt8>, length: Int, on link: LinkType, at timestamp: Timestamp?) {
        self.timestamp = if case .unknown = link { nil } else { timestamp }
        isShort = bytes.count < length
        do {
            content = .success(try CapturedSegment(bytes, in: IPPacket(innermostOf: bytes, length: length, on: link)))
        } catch {
            content = .failure(error)
        }
    }
}
