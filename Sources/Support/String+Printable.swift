extension String {
    /// Text from a scenario or a peer, with nothing in it that a terminal would obey.
    package var printable: String {
        String(
            UnicodeScalarView(
                unicodeScalars.map { $0.properties.generalCategory == .control && $0 != "\t" ? "\u{fffd}" : $0 }))
    }
}
