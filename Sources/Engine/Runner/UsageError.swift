/// A request that cannot be carried out. Its text says why, and what to do instead.
package struct UsageError: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}
