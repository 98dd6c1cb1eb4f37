import SquallCore

/// The errors and warnings of one reading, up to a limit.
struct DiagnosticLog {
    /// Whether its errors are thrown away, so that advice would be wasted.
    let isTrial: Bool
    private(set) var diagnostics: [Diagnostic] = []
    private(set) var errorCount: Int = 0

    init(isTrial: Bool) { self.isTrial = isTrial }

    var hasErrors: Bool { errorCount > 0 }
    /// After so many errors, nothing more is read.
    var hasGivenUp: Bool { errorCount > Limit.diagnostics }

    mutating func add(_ diagnostic: Diagnostic) {
        guard !hasGivenUp else { return }
        guard diagnostic.severity == .error else {
            if diagnostics.count - errorCount < Limit.diagnostics { diagnostics.append(diagnostic) }
            return
        }
        errorCount += 1
        let last = "there are more than \(Limit.diagnostics) errors, so reading stops here; mend the others first"
        diagnostics.append(hasGivenUp ? Diagnostic(.error, last, at: diagnostic.position) : diagnostic)
    }
}
