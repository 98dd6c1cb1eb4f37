/// A growable array with one owner, so that a write pays for no uniqueness check.
@usableFromInline package struct Table<Element: ~Copyable>: ~Copyable {
    @usableFromInline var base: UnsafeMutablePointer<Element>
    @usableFromInline var capacity: Int
    @usableFromInline var used: Int = 0

    @inlinable package init(capacity: Int = 8) {
        self.capacity = max(capacity, 1)
        base = .allocateTable(capacity: self.capacity)
    }

    @inlinable deinit {
        base.deinitialize(count: used)
        base.deallocate()
    }

    @inlinable package var count: Int { used }
    @inlinable package var indices: Range<Int> { Range(uncheckedBounds: (0, used)) }

    @inlinable package subscript(index: Int) -> Element {
        @inline(__always) unsafeAddress { UnsafePointer(address(of: index)) }
        @inline(__always) unsafeMutableAddress { address(of: index) }
    }

    /// Good until the table grows.
    @inlinable @inline(__always) package func address(of index: Int) -> UnsafeMutablePointer<Element> {
        precondition(UInt(bitPattern: index) < UInt(bitPattern: used))
        return base + index
    }

    @inlinable package mutating func append(_ element: consuming Element) {
        if used == capacity { grow() }
        (base + used).initialize(to: element)
        used += 1
    }

    /// Keeps the room.
    @inlinable package mutating func removeAll() {
        base.deinitialize(count: used)
        used = 0
    }

    @inlinable @inline(never) mutating func grow() {
        capacity *= 2
        base.regrowTable(to: capacity)
    }
}

extension Table where Element: Copyable {
    @inlinable package init(repeating element: Element, count: Int) {
        self.init(capacity: count)
        base.initialize(repeating: element, count: count)
        used = count
    }
}
