import SquallCore
import SquallWire

extension MigratoryData {
    static let evidence: Evidence = Evidence(
        allConnections: [SubjectRule.order, .onlySubscribed, .honestSync],
        scenario: [.oneCoordinator, .handOver, .acknowledged, .publishedOnce, .validPublish, .entitled],
        applications: [
            .elected, .majority, .noDuplicate, .noSilentGap, .resumes, .backoff, .detectsSilence, .reportsPublish,
        ]
    ) { HTTPRequest(head: $0).flatMap(Route.init) != nil }
}
