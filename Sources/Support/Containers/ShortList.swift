/// A list that mostly has one element. That one lies in place, so it takes no allocation and no further wait for memory.
@usableFromInline package struct ShortList<Element>: RandomAccessCollection, MutableCollection {
    @usableFromInline var head: Element?
    @usableFromInline var tail: [Element] = []

    @inlinable package init() {}

    @inlinable package var startIndex: Int { 0 }
    @inlinable package var endIndex: Int { head == nil ? 0 : tail.count &+ 1 }

    @inlinable package subscript(index: Int) -> Element {
        @inline(always) get { index == 0 ? head! : tail[index &- 1] }
        // An accessor that yields in two places is not inlined, and then allocates.
        @inline(always) _modify {
            if index != 0 { swapHead(with: index) }
            defer { if index != 0 { swapHead(with: index) } }
            yield &head!
        }
    }

    // These two mutate only so that they read elements where they lie. Any other read copies the whole element.

    @inlinable @inline(always) package mutating func peek<Part>(at index: Int, _ read: (inout Element) -> Part) -> Part
    {
        index == 0 ? read(&head!) : read(&tail[index &- 1])
    }

    @inlinable @inline(always) package mutating func find(_ matches: (inout Element) -> Bool) -> Int? {
        guard case .some = head else { return nil }
        if matches(&head!) { return 0 }
        for index in tail.indices where matches(&tail[index]) { return index &+ 1 }
        return nil
    }

    @inlinable package mutating func append(_ element: consuming Element) {
        if head == nil { head = element } else { tail.append(element) }
    }

    @inlinable @discardableResult package mutating func remove(at index: Int) -> Element {
        guard index == 0 else { return tail.remove(at: index - 1) }
        defer { head = tail.isEmpty ? nil : tail.removeFirst() }
        return head!
    }

    @inlinable @inline(never) mutating func swapHead(with index: Int) { swap(&head!, &tail[index - 1]) }
}
