import SquallCodecs
import SquallCore

/// Lets one session into one private channel or RPC server.
struct TrustToken {
    let session: Bytes
    let name: Bytes
    let mayPublish: Bool
    /// What others learn of the member.
    let info: Bytes

    static func info(sysid: Bytes) -> Bytes { JSON(members: ["sysid": .string(sysid)]).encoded() }

    var sysid: Bytes { (try? JSON(parsing: info))?["sysid"]?.text ?? Bytes() }

    func signed(with secret: Bytes, isForged: Bool = false) -> Bytes {
        let claims: JSON = [
            "sid": .string(session), "cname": .string(name), "pub": .bool(mayPublish), "conn_info": .string(info),
        ]
        return WebToken.make(claims, secret: isForged ? secret.forged : secret)
    }

    func admits(_ session: Bytes, to name: Bytes) -> Bool { self.session == session && self.name == name }
}

extension TrustToken {
    /// Nil unless it was signed with this secret. Without a `time`, its age does not count.
    init?(_ text: Bytes, secret: Bytes, at time: Interval?) {
        guard let claims = WebToken.claims(of: text, secret: secret, at: time), let session = claims["sid"]?.string,
            let name = claims["cname"]?.string
        else { return nil }
        self.init(
            session: session, name: name, mayPublish: claims["pub"] == .bool(true),
            info: claims["conn_info"]?.text ?? Bytes())
    }
}
