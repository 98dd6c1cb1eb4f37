import CMemory

/// Has memory that will soon be needed come to the cache meanwhile. It changes nothing but speed.
@inlinable @inline(__always) package func prefetch(_ start: UnsafeRawPointer, size: Int) {
    for line in 0..<(size &+ 63) / 64 { squall_prefetch(start + 64 &* line) }
    squall_prefetch(start + (size &- 1))
}

extension Table where Element: ~Copyable {
    /// The element's first so many bytes.
    @inlinable @inline(__always) package func prefetch(_ index: Int, size: Int = 64) {
        SquallSupport.prefetch(address(of: index), size: min(size, MemoryLayout<Element>.size))
    }
}

extension Slab {
    @inlinable @inline(__always) package func prefetch(_ slot: Int32) {
        SquallSupport.prefetch(elements + Int(slot), size: MemoryLayout<Element>.size)
        links.prefetch(Int(slot))
    }
}
