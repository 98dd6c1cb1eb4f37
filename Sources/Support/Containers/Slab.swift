/// Holds values under small numbers, which are reused, so that plain-value events can point at them.
@usableFromInline package struct Slab<Element>: ~Copyable {
    /// In the place of a link, for a slot in use.
    @inlinable static var taken: Int32 { .min }

    /// As long as the links have room for. Vacant slots are not initialised.
    @usableFromInline var elements: UnsafeMutablePointer<Element> = .allocate(capacity: 8)
    /// For a vacant slot, the next vacant one or -1.
    @usableFromInline var links: Table<Int32> = Table(capacity: 8)
    @usableFromInline var firstVacancy: Int32 = -1

    @inlinable package init() {}

    @inlinable deinit {
        for slot in links.indices where links[slot] == Self.taken { (elements + slot).deinitialize(count: 1) }
        elements.deallocate()
    }

    /// For a slot that ``insert(_:)`` gave out. Only a debug build checks that it is still in use.
    @inlinable package subscript(slot: Int32) -> Element {
        @inline(__always) unsafeAddress { UnsafePointer(address(of: slot)) }
        @inline(__always) unsafeMutableAddress { address(of: slot) }
    }

    @inlinable @inline(__always) package func holds(_ slot: Int32) -> Bool { links[Int(slot)] == Self.taken }

    /// The element is made only once there is room, and so in its place.
    @inlinable @inline(__always) package mutating func insert(_ element: @autoclosure () -> Element) -> Int32 {
        if firstVacancy < 0 { addVacancy() }
        let slot = firstVacancy
        (firstVacancy, links[Int(slot)]) = (links[Int(slot)], Self.taken)
        (elements + Int(slot)).initialize(to: element())
        return slot
    }

    @inlinable @inline(__always) package mutating func remove(_ slot: Int32) -> Element {
        precondition(holds(slot))
        let element = address(of: slot)
        (links[Int(slot)], firstVacancy) = (firstVacancy, slot)
        return element.move()
    }

    /// The slots that will be taken next are in the order of their freeing, which may be all over memory.
    @inlinable package func prefetchVacancy() { if firstVacancy >= 0 { prefetch(firstVacancy) } }

    /// Good until a value is inserted.
    @inlinable @inline(__always) package func address(of slot: Int32) -> UnsafeMutablePointer<Element> {
        assert(holds(slot))
        return elements + Int(slot)
    }

    /// All slots are in use.
    @inlinable @inline(never) mutating func addVacancy() {
        if links.count == links.capacity { elements.regrowTable(to: 2 * links.count) }
        firstVacancy = Int32(links.count)
        links.append(-1)
    }
}
