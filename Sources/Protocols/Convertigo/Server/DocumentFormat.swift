import SquallCodecs
import SquallCore

/// What a reader wants to see of each document besides its body.
struct DocumentFormat {
    /// For any revision.
    var layout: Leaf.Layout
    /// Whether a revision that is no longer a leaf stands for those that descend from it.
    let wantsLatest: Bool
    private let wantsConflicts: Bool
    private let wantsDeletedConflicts: Bool
    private let wantsRevisionInfo: Bool
    private let wantsSequence: Bool

    init(_ parameters: Parameters, defects: [ServerDefect]) throws(CouchError) {
        let known = try parameters.json["atts_since"].map(Revision.all)
        layout = Leaf.Layout(
            hasHistory: try parameters.isSet("revs") && !defects.contains(.noHistory),
            attachmentsSince: try parameters.isSet("attachments") ? known ?? [] : known)
        wantsLatest = try parameters.isSet("latest")
        let wantsAll = try parameters.isSet("meta")
        wantsConflicts = try parameters.isSet("conflicts") || wantsAll
        wantsDeletedConflicts = try parameters.isSet("deleted_conflicts") || wantsAll
        wantsRevisionInfo = try parameters.isSet("revs_info") || wantsAll
        wantsSequence = try parameters.isSet("local_seq")
    }

    /// For a document's winner, which alone tells of the rest of its tree.
    func layout(ofWinnerIn document: Database.Document) -> Leaf.Layout {
        let tree = document.tree
        var layout = layout
        if wantsRevisionInfo {
            let entries = tree.leaves[0].lineage.revisions.map { revision -> JSON in
                let status: JSON =
                    tree.content(of: revision).map { $0.isDeleted ? "deleted" : "available" } ?? "missing"
                return ["rev": revision.json, "status": status]
            }
            layout.further.append(JSON.Member("_revs_info", .array(entries)))
        }
        if wantsConflicts { layout.further += tree.rivals(deleted: false).member(named: "_conflicts") }
        if wantsDeletedConflicts { layout.further += tree.rivals(deleted: true).member(named: "_deleted_conflicts") }
        if wantsSequence { layout.further.append(JSON.Member("_local_seq", JSON(document.sequence))) }
        return layout
    }

    func winner(of document: Database.Document) -> Bytes {
        document.tree.leaves[0].encoded(as: document.id, layout(ofWinnerIn: document))
    }

    /// What answers a request for this revision.
    func contents(of revision: Revision, in tree: RevisionTree) -> [Leaf] {
        wantsLatest ? tree.latest(revision) : tree.content(of: revision).map { [$0] } ?? []
    }
}
