import SquallCore

/// JSON Web Tokens (RFC 7519), signed with HS256.
package enum WebToken {
    private static let header: Bytes = encoded(#"{"alg":"HS256","typ":"JWT"}"#)

    package static func make(_ claims: JSON, secret: Bytes) -> Bytes {
        let signed: Bytes = "\(header).\(encoded(claims.encoded()))"
        return "\(signed).\(signature(of: signed, secret))"
    }

    /// Nil unless the token was made with this secret. At a `time` since 1970, it must also be in force.
    package static func claims(of token: Bytes, secret: Bytes, at time: Interval?) -> JSON? {
        guard let (header, rest) = token.split(at: "."), let (body, given) = rest.split(at: "."),
            Crypto.matches(given, signature(of: token.slice(0..<header.count + 1 + body.count), secret)),
            decoded(header)?["alg"] == "HS256", let claims = decoded(body), claims.members != nil
        else { return nil }
        guard let now = time?.seconds else { return claims }
        return moment("nbf", in: claims) ?? now <= now && now < moment("exp", in: claims) ?? .infinity ? claims : nil
    }

    /// A claim that is a time, in seconds since 1970.
    package static func moment(_ claim: StaticString, in claims: JSON) -> Double? {
        claims[claim].flatMap { Double(decimal: $0.text.text) }
    }

    private static func signature(of text: Bytes, _ secret: Bytes) -> Bytes {
        encoded(Crypto.hmacSHA256(text, key: secret))
    }

    /// Base 64 in the alphabet for URLs, with no padding.
    private static func encoded(_ bytes: Bytes) -> Bytes {
        let digits = Crypto.base64(bytes).filter { $0 != "=" }
        return Bytes(digits.map { $0 == "+" ? UInt8(ascii: "-") : $0 == "/" ? UInt8(ascii: "_") : $0 })
    }

    private static func decoded(_ text: Bytes) -> JSON? {
        var digits = text.map { $0 == "-" ? UInt8(ascii: "+") : $0 == "_" ? UInt8(ascii: "/") : $0 }
        while !digits.count.isMultiple(of: 4) { digits.append(UInt8(ascii: "=")) }
        return Crypto.bytes(fromBase64: Bytes(digits)).flatMap { try? JSON(parsing: $0) }
    }
}
