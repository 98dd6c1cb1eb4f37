/// Holds values under small numbers, which are reused, so that plain-value events can point at them.
@usableFromInline package struct Slab<Element>: ~Copyable {
    @usableFromInline var elements: Table<Element?> = Table()
    /// For a vacant slot, the next vacant one.
    @usableFromInline var vacancies: Table<Int32> = Table()
    @usableFromInline var firstVacancy: Int32 = -1

    @inlinable package init() {}

    @inlinable package subscript(slot: Int32) -> Element {
        @inline(__always) _read { yield elements[Int(slot)]! }
        @inline(__always) _modify { yield &elements[Int(slot)]! }
    }

    @inlinable package func holds(_ slot: Int32) -> Bool { elements[Int(slot)] != nil }

    @inlinable @inline(__always) package mutating func insert(_ element: consuming Element) -> Int32 {
        if firstVacancy < 0 {
            firstVacancy = Int32(elements.count)
            elements.append(nil)
            vacancies.append(-1)
        }
        let slot = firstVacancy
        firstVacancy = vacancies[Int(slot)]
        // The slot holds nil, which needs no release.
        elements.address(of: Int(slot)).initialize(to: element)
        return slot
    }

    @inlinable @inline(__always) package mutating func remove(_ slot: Int32) -> Element {
        vacancies[Int(slot)] = firstVacancy
        firstVacancy = slot
        return elements[Int(slot)].take()!
    }
}
