import CMemory

/// Has memory that will soon be needed come to the cache meanwhile. It changes nothing but speed.
@inlinable @inline(__always) package func prefetch(_ start: UnsafeRawPointer, size: Int) {
    for line in 0..<(size &+ 63) / 64 { squall_prefetch(start + 64 &* line) }
    squall_prefetch(start + (size &- 1))
}

/// Where a row of elements lies, whatever their type. It is never read, so it does no harm once they have moved.
@usableFromInline package struct MemoryRegion {
    @usableFromInline let start: UnsafeRawPointer
    @usableFromInline let stride: Int

    @inlinable package init<Element: ~Copyable>(_ start: UnsafeMutablePointer<Element>) {
        self.start = UnsafeRawPointer(start)
        stride = MemoryLayout<Element>.stride
    }

    /// The element's first so many bytes.
    @inlinable package func prefetch(_ index: Int, size: Int) {
        SquallSupport.prefetch(start + index &* stride, size: min(size, stride))
    }
}

extension Table where Element: ~Copyable {
    @inlinable package var region: MemoryRegion { MemoryRegion(base) }

    @inlinable package func prefetch(from index: Int, count: Int) {
        SquallSupport.prefetch(base + index, size: count &* MemoryLayout<Element>.stride)
    }

    /// The element's first so many bytes.
    @inlinable @inline(__always) package func prefetch(_ index: Int, size: Int = 64) {
        SquallSupport.prefetch(base + index, size: min(size, MemoryLayout<Element>.size))
    }
}

extension Slab {
    @inlinable @inline(__always) package func prefetch(_ slot: Int32) {
        SquallSupport.prefetch(elements + Int(slot), size: MemoryLayout<Element>.size)
        squall_prefetch(links.base + Int(slot))
    }
}
