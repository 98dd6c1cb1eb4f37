/// A growable ring with one owner. Elements are moved in and out, never copied.
@usableFromInline package struct Queue<Element>: ~Copyable {
    @usableFromInline var capacity: Int = 16
    @usableFromInline var base: UnsafeMutablePointer<Element> = .allocate(capacity: 16)
    @usableFromInline var head: Int = 0
    @usableFromInline var used: Int = 0

    @inlinable package init() {}

    @inlinable deinit {
        for offset in 0..<used { address(offset).deinitialize(count: 1) }
        base.deallocate()
    }

    @inlinable package var count: Int { used }
    @inlinable package var isEmpty: Bool { used == 0 }

    /// Read where it lies.
    @inlinable package var first: Element {
        @inline(__always) unsafeAddress { firstAddress }
    }

    /// Good until the queue changes.
    @inlinable package var firstAddress: UnsafePointer<Element> {
        precondition(used > 0)
        return UnsafePointer(base + head)
    }

    /// Counting from the first.
    @inlinable package subscript(offset: Int) -> Element {
        @inline(__always) unsafeAddress {
            precondition(UInt(bitPattern: offset) < UInt(bitPattern: used))
            return UnsafePointer(address(offset))
        }
    }

    /// Gives back the memory of a queue that is empty and was once long.
    @inlinable package mutating func trim() { if used == 0, capacity > 4096 { self = Queue() } }

    @inlinable @inline(__always) package mutating func append(_ element: consuming Element) {
        if used == capacity { grow() }
        address(used).initialize(to: element)
        used &+= 1
    }

    @inlinable package mutating func prepend(_ element: consuming Element) {
        if used == capacity { grow() }
        head = (head &- 1) & (capacity &- 1)
        address(0).initialize(to: element)
        used &+= 1
    }

    @inlinable @inline(__always) package mutating func removeFirst() -> Element {
        precondition(used > 0)
        let first = base + head
        used &-= 1
        // Starting over when empty keeps a ring that once grew large in the cache.
        head = used == 0 ? 0 : (head &+ 1) & (capacity &- 1)
        return first.move()
    }

    @inlinable @inline(__always) func address(_ offset: Int) -> UnsafeMutablePointer<Element> {
        base + ((head &+ offset) & (capacity &- 1))
    }

    @inlinable @inline(never) mutating func grow() {
        let larger = UnsafeMutablePointer<Element>.allocate(capacity: capacity * 2)
        larger.moveInitialize(from: base + head, count: capacity - head)
        (larger + capacity - head).moveInitialize(from: base, count: head)
        base.deallocate()
        base = larger
        head = 0
        capacity *= 2
    }
}
