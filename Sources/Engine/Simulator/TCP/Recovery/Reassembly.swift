import SquallCore

/// The segments that have arrived beyond a hole, and the SACK blocks that tell of them.
///
/// Senders keep a segment's bounds, so two segments are either the same or apart.
final class Reassembly {
    /// Segments that follow each other without a gap.
    private struct Block {
        var range: Range<Int>
        var segments: [Segment]
    }

    /// By sequence number.
    private var blocks: [Block] = []
    /// A sequence number in each of the blocks that were reported last, the latest first.
    private var recent: [Int] = []

    var isEmpty: Bool { blocks.isEmpty }

    /// Returns false if it has the segment already.
    func add(_ segment: Segment) -> Bool {
        recent.insert(segment.sequence, at: 0)
        guard block(around: segment.sequence) == nil else { return false }
        var index = blocks.partitionPoint { $0.range.lowerBound > segment.sequence }
        blocks.insert(Block(range: segment.sequence..<segment.end, segments: [segment]), at: index)
        if index > 0, join(index - 1) { index -= 1 }
        if index + 1 < blocks.count { join(index) }
        return true
    }

    func removeSegments(from sequence: Int) -> [Segment] {
        blocks.first?.range.lowerBound == sequence ? blocks.removeFirst().segments : []
    }

    /// The latest blocks are repeated, since an acknowledgement may be lost. Any room that is left goes to the highest.
    func report() -> [Range<Int>] {
        var report: [Range<Int>] = []
        for block in recent.compactMap(block(around:)) + blocks.suffix(Segment.mostSACKBlocks).reversed().map(\.range)
        where !report.contains(block) && report.count < Segment.mostSACKBlocks {
            report.append(block)
        }
        recent = report.map(\.lowerBound)
        return report
    }

    private func block(around sequence: Int) -> Range<Int>? {
        let index = blocks.partitionPoint { $0.range.upperBound > sequence }
        return index < blocks.count && blocks[index].range.contains(sequence) ? blocks[index].range : nil
    }

    /// Joins a block with the next, if they touch.
    @discardableResult private func join(_ index: Int) -> Bool {
        guard blocks[index].range.upperBound == blocks[index + 1].range.lowerBound else { return false }
        let next = blocks.remove(at: index + 1)
        blocks[index].range = blocks[index].range.lowerBound..<next.range.upperBound
        blocks[index].segments += next.segments
        return true
    }
}
