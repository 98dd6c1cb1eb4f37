import CMemory

extension UnsafeMutablePointer where Pointee: ~Copyable {
    /// For a table with an element for each node or connection. On ordinary pages, a large one misses the TLB at nearly
    /// every look-up.
    @inlinable package static func allocateTable(capacity: Int) -> UnsafeMutablePointer {
        let table = allocate(capacity: capacity)
        let size = capacity * MemoryLayout<Pointee>.stride
        if size >= 8 << 20 { preferHugePages(at: table, size: size) }
        return table
    }

    /// Gives a table more room. The allocator can often do that by remapping, with no copy.
    @inlinable mutating func regrowTable(to capacity: Int) {
        precondition(MemoryLayout<Pointee>.alignment <= 16)
        let size = capacity * MemoryLayout<Pointee>.stride
        self = reallocate(UnsafeMutableRawPointer(self), size: size).bindMemory(to: Pointee.self, capacity: capacity)
        if size >= 8 << 20 { preferHugePages(at: self, size: size) }
    }
}

/// Swift allocates with `malloc`, and any value may be moved as plain bytes unless it holds a weak reference.
@usableFromInline func reallocate(_ start: UnsafeMutableRawPointer, size: Int) -> UnsafeMutableRawPointer {
    guard let moved = realloc(start, size) else { fatalError("out of memory") }
    return moved
}

@usableFromInline func preferHugePages(at start: UnsafeRawPointer, size: Int) { squall_prefer_huge_pages(start, size) }

/// For a process of Squall's own: the nodes' small lists miss the TLB as often as the tables would.
package func preferHugeHeap() { squall_prefer_huge_heap(256 << 20) }
