import SquallCore

/// How likely a phone, and each of its peers, is to get a message to each user. All tables have a user in the same column.
struct Predictabilities {
    private struct Column {
        let user: MeshUser
        /// Whether the phone's own table has an entry for the user.
        var isListed: Bool = false
        var lastMet: Instant?
        /// What the user has told the phone, as its peer.
        var table: [Double] = []
    }

    /// By the keys of the users' ids.
    private var indices: NumberMap<Int32> = NumberMap()
    private var columns: [Column] = []
    private(set) var own: [Double] = []
    /// The columns that the phone's own table lists, and those of the peers whose tables it has.
    private var listed: [Int] = []
    private var peers: [Int] = []

    func column(of user: MeshUser) -> Int? { indices[user.id.key].map(Int.init) }

    func user(in column: Int) -> MeshUser { columns[column].user }

    mutating func makeColumn(of user: MeshUser) -> Int {
        if let column = column(of: user) { return column }
        indices.set(Int32(columns.count), for: user.id.key)
        columns.append(Column(user: user))
        own.append(0)
        return columns.count - 1
    }

    func value(in column: Int, ofPeer peer: Int) -> Double {
        column < columns[peer].table.count ? columns[peer].table[column] : 0
    }

    mutating func setOwn(_ value: Double, in column: Int) {
        own[column] = value
        if !exchange(&columns[column].isListed, with: true) { listed.append(column) }
    }

    mutating func set(_ value: Double, in column: Int, ofPeer peer: Int) {
        if case let count = columns[peer].table.count, column >= count {
            if count == 0 { peers.append(peer) }
            columns[peer].table += repeatElement(0, count: own.count - count)
        }
        columns[peer].table[column] = value
    }

    /// Returns when the two last met. What that peer said then is forgotten, as are the tables of those no longer linked.
    mutating func meet(_ peer: Int, at now: Instant, linked: [MeshUser]) -> Instant? {
        var isKept = [Bool](repeating: false, count: columns.count)
        for user in linked { if let column = column(of: user) { isKept[column] = column != peer } }
        for other in peers where !isKept[other] { columns[other].table = [] }
        peers.removeAll { !isKept[$0] }
        return exchange(&columns[peer].lastMet, with: now)
    }

    mutating func age(by factor: Double) {
        func age(_ values: inout [Double]) { for index in values.indices { values[index] *= factor } }
        age(&own)
        for peer in peers { age(&columns[peer].table) }
    }

    /// In the order of their users. The list stays sorted, so only its new entries have to move.
    mutating func listedColumns() -> [Int] {
        listed = sorted(listed)
        return listed
    }

    func sorted(_ some: [Int]) -> [Int] { some.sorted { columns[$0].user < columns[$1].user } }
}
