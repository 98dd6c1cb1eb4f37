import SquallCore

/// Which results of two reports stand for the same point of the same scenario.
struct Pairing {
    /// For each of the later report, in its order.
    private(set) var counterparts: [ComparedResult?]
    /// Those of the earlier report that the later one lacks.
    let missing: [ComparedResult]

    init(_ old: [ComparedResult], _ new: [ComparedResult]) {
        counterparts = new.map { _ in nil }
        var isTaken = old.map { _ in false }
        // Ids change with the order of files that share a name, so the path comes first. Then come moved and renamed files.
        var clues: [(ScenarioIdentity) -> String] = [{ $0.file }, { $0.id }, { $0.name }]
        if old.count == 1, new.count == 1 { clues.append { _ in "" } }
        for clue in clues {
            let candidates = Dictionary(grouping: old.indices) { [clue(old[$0].identity), old[$0].key] }
            for (index, result) in new.enumerated() where counterparts[index] == nil {
                let match = candidates[[clue(result.identity), result.key]]?.first {
                    !isTaken[$0] && old[$0].identity.objection(to: result.identity) == nil
                }
                guard let match else { continue }
                isTaken[match] = true
                counterparts[index] = old[match]
            }
        }
        missing = old.indices.filter { !isTaken[$0] }.map { old[$0] }
    }
}
