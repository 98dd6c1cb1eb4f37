import CPcap
import CUnzip
import SquallCore
import SquallModel

/// A pcap or pcapng file, plain or gzipped, that is read once from its start.
package final class CaptureFile {
    /// What has been read so far: the frames, what was skipped, the clock's steps and any damage.
    package private(set) var facts: CaptureFacts = CaptureFacts()
    /// How often the timestamps have broken off, as they do where two captures were joined.
    package private(set) var breaks: Int = 0
    /// Whether the damage is such that the frames before it may have been changed too.
    package private(set) var isCorrupt: Bool = false
    private let unzipped: squall_unzipped
    private let reader: any FrameReader
    private var clock: CaptureClock = CaptureClock()
    /// What was read to confirm a timestamp, and is yet to be handed out.
    private var ahead: Fifo<CapturedFrame> = Fifo()
    private var end: Result<Void, FormatError>?

    /// Takes the descriptor over. `name` is for errors. Secrets in the file are added to `keys`.
    package init(_ descriptor: Int32, named name: String, keys: KeyLog) throws(FileError) {
        unzipped = squall_open_unzipped(descriptor)
        guard let stream = unzipped.stream else { throw FileError(cannot: "read", name, because: "there is no memory") }
        let isPcapng = ungetc(fgetc(stream), stream) == PcapngReader.firstByte
        if ferror(stream) != 0, let flaw = squall_verify_gzip(unzipped).flaw {
            fclose(stream)
            throw FileError(cannot: "read", name, because: flaw)
        }
        do {
            reader = try isPcapng ? PcapngReader(stream, keys: keys) : PcapReader(stream)
        } catch {
            throw FileError(cannot: "read", name, because: "it is no pcap or pcapng file (\(error.reason))")
        }
    }

    /// The number of the frame that was read last, counting from 1.
    package var frame: Int { facts.frames }
    /// Of that frame, since the first. It never goes back, and no two frames share one.
    package var time: Instant { clock.now }

    /// The next TCP segment. Nil at the end of the file, or at damage.
    package func next() -> CapturedSegment? {
        while let frame = ahead.isEmpty ? read() : ahead.removeFirst() {
            facts.frames += 1
            if frame.isShort { facts.shortFrames += 1 }
            if let timestamp = frame.timestamp { advance(to: timestamp) } else { clock.tick() }
            switch frame.content {
            case .success(let segment): return segment
            case .failure(let reason): facts.skippedFrames.add(reason, at: facts.frames)
            }
        }
        if case .failure(let error) = end, facts.damage == nil { noteDamage(error) }
        return nil
    }

    private func read() -> CapturedFrame? {
        guard end == nil else { return nil }
        do {
            if let frame = try reader.next() { return frame }
            end = .success(())
        } catch {
            end = .failure(error)
        }
        return nil
    }

    private func advance(to timestamp: Timestamp) {
        guard !clock.isSteady(timestamp) else { return clock.advance(to: timestamp) }
        let before = clock.now
        let step = clock.jump(to: timestamp, before: nextTimestamp())
        if let step { facts.clockSteps.add(step, at: facts.frames) }
        if step == .back || step == .forward || clock.now - before >= CaptureClock.longSilence { breaks += 1 }
    }

    /// Nil if none of the next thousand frames has one. Only the last frame that is read ahead has a timestamp, so
    /// none is left over when this is called again.
    private func nextTimestamp() -> Timestamp? {
        for _ in 0..<1000 {
            guard let frame = read() else { return nil }
            ahead.append(frame)
            if let timestamp = frame.timestamp { return timestamp }
        }
        return nil
    }

    private func noteDamage(_ error: FormatError) {
        let gzip = squall_verify_gzip(unzipped)
        isCorrupt = gzip == SQUALL_GZIP_CORRUPT
        facts.damage = "frame \(frame + 1) cannot be read: \(gzip.flaw ?? error.reason)"
    }
}

extension squall_gzip_state {
    fileprivate var flaw: String? {
        switch self {
        case SQUALL_GZIP_CORRUPT: "the gzip data is corrupt"
        case SQUALL_GZIP_CUT_SHORT: "the gzip data is cut short"
        default: nil
        }
    }
}
