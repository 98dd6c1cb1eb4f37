import CMemory

/// Has memory that will soon be needed come to the cache meanwhile. It changes nothing but speed.
@usableFromInline func prefetch(_ start: UnsafeRawPointer, size: Int) {
    squall_prefetch(start)
    squall_prefetch(start + size - 1)
}

extension Table where Element: ~Copyable {
    @inlinable package func prefetch(_ index: Int) {
        SquallCore.prefetch(address(of: index), size: min(64, MemoryLayout<Element>.size))
    }
}

extension MachineGroup {
    /// Its first fields.
    package func prefetch(_ member: Int) { SquallCore.prefetch(memory.start + member * memory.stride, size: 64) }
}
