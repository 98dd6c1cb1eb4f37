extension Bytes {
    /// Stands for a secret in whatever Squall quotes.
    package static var secretMask: Bytes { "***" }
}
