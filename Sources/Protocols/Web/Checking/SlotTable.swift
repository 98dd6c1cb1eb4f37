import SquallCore

/// What a checker knows of some connections, by their slots in the ``ConnectionTracker``.
@usableFromInline package struct SlotTable<View>: ~Copyable {
    @usableFromInline var views: Table<View?> = Table()

    @inlinable package init() {}

    /// No slot beyond these has a view.
    @inlinable package var slots: Range<Int> { views.indices }

    @inlinable package subscript(slot: Int) -> View? {
        get { slot < views.count ? views[slot] : nil }
        set {
            while views.count <= slot { views.append(nil) }
            views[slot] = newValue
        }
    }
}
