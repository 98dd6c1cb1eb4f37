/// A list that is kept in blocks. A copy that is changed at either end still shares all other blocks, so the long
/// histories of a revision and of its parent take the time and room of one.
struct BlockList<Element>: RandomAccessCollection {
    private static var blockSize: Int { 32 }

    /// All but the last are full.
    private var blocks: [[Element]] = []
    /// How many elements of the first block have been removed.
    private var skipped: Int = 0
    private(set) var endIndex: Int = 0

    init() {}

    init(_ elements: some Sequence<Element>) { for element in elements { append(element) } }

    var startIndex: Int { 0 }

    subscript(index: Int) -> Element {
        precondition(index >= 0 && index < endIndex)
        return blocks[(skipped + index) / Self.blockSize][(skipped + index) % Self.blockSize]
    }

    mutating func append(_ element: Element) {
        if (skipped + endIndex).isMultiple(of: Self.blockSize) {
            blocks.append([element])
        } else {
            blocks[blocks.count - 1].append(element)
        }
        endIndex += 1
    }

    mutating func keepLast(_ kept: Int) {
        guard kept < endIndex else { return }
        let start = skipped + endIndex - kept
        if start >= Self.blockSize { blocks.removeFirst(start / Self.blockSize) }
        skipped = start % Self.blockSize
        endIndex = kept
    }

    mutating func keepFirst(_ kept: Int) {
        guard kept < endIndex else { return }
        let (full, rest) = (skipped + kept).quotientAndRemainder(dividingBy: Self.blockSize)
        blocks = blocks[..<full] + (rest == 0 ? [] : [Array(blocks[full][..<rest])])
        endIndex = kept
    }
}
