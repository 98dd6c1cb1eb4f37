import SquallCore
import SquallReport

/// The files of a report, which every run, exploration, sweep and check leaves.
package enum ReportFiles {
    package static let reportName: String = "report.json"
    package static let junitName: String = "junit.xml"
    package static let pageName: String = "index.html"
    /// What a shard leaves once it has finished.
    package static let receiptName: String = "shard.json"
    private static let summaryName: String = "summary.md"
    private static let seriesName: String = "series.csv"
    private static let histogramsName: String = "histograms.csv"
    /// The two that a user opens first.
    package static let mainNames: [String] = [reportName, pageName]
    /// All that a report may have.
    package static let names: [String] = [reportName, junitName, pageName, summaryName, seriesName, histogramsName]

    /// Writes report.json, all that is drawn from it alone, and these. If one cannot be written, none is replaced.
    package static func write(
        _ report: StoredReport, junit: Bytes, beside others: [(String, Bytes)] = [], to folder: OutputFolder
    )
        throws(FileError)
    {
        let tables = ChartTables(report).map { [(seriesName, $0.series), (histogramsName, $0.histograms)] } ?? []
        try folder.write(
            [
                (reportName, JSONReport.encode(report.json)), (pageName, HTMLReport.encode(report)),
                (summaryName, MarkdownReport.encode(report)), (junitName, junit),
            ] + tables + others)
    }
}
