import SquallCore

/// The known bugs of a database, which a client and a server can both have.
enum ReplicaDefect: String, Defect {
    case lastWriteWins = "last_write_wins"
    case dropConflicts = "drop_conflicts"
    case loseLastWrite = "lose_last_write"
    case skipDeletedLeaves = "skip_deleted_leaves"

    var description: DefectDescription {
        let (help, rule): (String, ConvertigoRule) =
            switch self {
            case .lastWriteWins: ("Makes the leaf that came last the winner", .winner)
            case .dropConflicts: ("Keeps only the winner of a conflict", .writeKept)
            case .loseLastWrite: ("Loses each database's last write in a crash", .writeKept)
            case .skipDeletedLeaves: ("Does not replicate a losing branch that ends in a deletion", .agree)
            }
        return DefectDescription(self, help, breaks: rule.rule)
    }
}
