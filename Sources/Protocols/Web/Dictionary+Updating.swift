extension Dictionary {
    /// Changes an entry where it lies, if there is one. Optional chaining would move it out and back in.
    @inlinable @discardableResult
    package mutating func update<Result, Failure>(_ key: Key, _ change: (inout Value) throws(Failure) -> Result?)
        throws(Failure) -> Result?
    {
        guard let index = index(forKey: key) else { return nil }
        return try change(&values[index])
    }
}
