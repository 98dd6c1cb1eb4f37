/// The version of the simulator's models. Figures of two versions may differ though their scenario does not.
package struct ModelVersion: Hashable, Sendable {
    /// Raise it when a change to a model moves figures, and say in the changelog which.
    package static let current: ModelVersion = ModelVersion(2)

    package let number: Int

    /// Release 0.1.0 stored no number, and its models are the first.
    package init(_ number: Int?) { self.number = number ?? 1 }
}
