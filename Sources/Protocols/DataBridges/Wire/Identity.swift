import SquallCodecs
import SquallCore

/// A member or a caller, as the router names it to others: `session#libtype#ipv4#ipv6`, and for a member `#sysid`.
struct Identity {
    let session: Bytes
    let library: Bytes
    let address: Bytes
    var sysid: Bytes?

    var text: Bytes {
        // A peer's own words must not add parts.
        func part(_ text: Bytes) -> Bytes {
            text.contains { $0 == "#" } ? Bytes(text.map { $0 == "#" ? UInt8(ascii: "_") : $0 }) : text
        }
        let caller: Bytes = "\(session)#\(part(library))#\(address)#"
        return sysid.map { "\(caller)#\(part($0))" } ?? caller
    }

    /// The payload of the libraries' participant events.
    func json(info: Bytes) -> JSON {
        [
            "sessionid": .string(session), "libtype": .string(library), "sourceipv4": .string(address),
            "sourceipv6": "",
            "sourcesysid": .string(sysid ?? Bytes()), "sysinfo": .string(info),
        ]
    }
}

extension Identity {
    init?(member text: Bytes) {
        let parts = text.parts(separatedBy: "#")
        guard parts.count >= 5 else { return nil }
        self.init(session: parts[0], library: parts[1], address: parts[2], sysid: parts[4])
    }
}

extension Envelope {
    /// The session that a call comes from.
    var caller: Bytes {
        let source = source
        return source.slice(0..<(source.span.firstIndex(of: UInt8(ascii: "#")) ?? source.count))
    }
}
