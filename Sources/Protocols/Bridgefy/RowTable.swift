import SquallCore

protocol RowCell {
    /// A power of two, such that a row is about a cache line.
    static var rowLength: Int { get }

    /// One that has never been written.
    init()
}

/// A sparse table with a cell for each owner and number. One owner's cells for neighbouring numbers form a row, so a
/// pass over the numbers reads memory in order.
struct RowTable<Cell: RowCell> {
    /// By the keys of the rows: where each starts among the cells.
    private var starts: NumberMap<Int32> = NumberMap()
    private var cells: [Cell] = []
    /// The row that was written last, which mostly is the next too.
    private var latest: (key: Int, start: Int) = (-1, 0)

    var rowCount: Int { starts.count }

    /// A place is good until rows are removed.
    subscript(place: Int) -> Cell {
        get { cells[place] }
        set { cells[place] = newValue }
    }

    /// Nil if its row has not been made.
    func place(of number: Int, for owner: UInt32 = 0) -> Int? {
        starts[Self.key(number, owner)].map { Int($0) + Self.column(of: number) }
    }

    mutating func makePlace(of number: Int, for owner: UInt32 = 0) -> Int {
        if case let key = Self.key(number, owner), key != latest.key { moveToRow(key) }
        return latest.start + Self.column(of: number)
    }

    /// Those whose row with this number has been made, in no order.
    func owners(of number: Int) -> [UInt32] {
        starts.keys.filter { $0 >> 32 == Self.row(of: number) }.map(UInt32.init(truncatingIfNeeded:))
    }

    /// `isWanted` is given the numbers of each row.
    mutating func keepRows(where isWanted: (Range<Int>) -> Bool) {
        let old = exchange(&self, with: RowTable())
        for (key, start) in old.starts.entries {
            guard case let first = (key >> 32) * Cell.rowLength, isWanted(first..<first + Cell.rowLength) else {
                continue
            }
            starts.set(Int32(cells.count), for: key)
            cells += old.cells[Int(start)..<Int(start) + Cell.rowLength]
        }
    }

    @inline(never) private mutating func moveToRow(_ key: Int) {
        if let start = starts[key] {
            latest = (key, Int(start))
            return
        }
        latest = (key, cells.count)
        starts.set(Int32(cells.count), for: key)
        cells += repeatElement(Cell(), count: Cell.rowLength)
    }

    private static func key(_ number: Int, _ owner: UInt32) -> Int { row(of: number) << 32 | Int(owner) }
    private static func row(of number: Int) -> Int { number >> Cell.rowLength.trailingZeroBitCount }
    private static func column(of number: Int) -> Int { number & (Cell.rowLength - 1) }
}
