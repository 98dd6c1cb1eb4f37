import SquallCodecs
import SquallCore
import SquallKit
import SquallModel
import SquallScenario
import Testing

struct MaskingTests {
    func secrets(_ values: String...) -> Secrets {
        var secrets = Secrets()
        secrets.add(values.flatMap(Secrets.spellings))
        return secrets
    }

    @Test(arguments: Squall.protocols.map(\.name)) func eachSecretFieldIsFoundByItself(name: String) throws {
        let description = try #require(Squall.protocols.first { $0.name == name })
        for site in PlantedScenario(description).sites {
            let secret = PlantedScenario.marker + "1000"
            let text = PlantedScenario(description, only: site).text
            for text in [text, text.replacing("$p0", with: secret).replacing("p0: " + secret, with: "p0: x")] {
                let scenario = try ScenarioLoader(protocols: [description]) { _ in Array(text.utf8) }.load("a.yaml")
                #expect(scenario.secrets.masking("a \(secret) b") == "a *** b", "\(text)")
            }
        }
    }

    @Test(arguments: [
        ("GET /a?password=x%20y&user=b", "GET /a?password=***&user=b"),
        (#"{"token":"a\"b","n":1}"#, #"{"token":"***","n":1}"#),
        (#"{"pin_password":1234}"#, #"{"pin_password":"***"}"#),
        (#"{"data":"{\"apiKey\":\"a\\\"b\",\"n\":1}"}"#, #"{"data":"{\"apiKey\":\"***\",\"n\":1}"}"#),
        ("Authorization: Basic YTpi\r\nHost: a", "Authorization: ***\r\nHost: a"),
        (#"{"token":"cut off he"#, #"{"token":"***"#), (#"{"token":"","secret":null}"#, #"{"token":"","secret":null}"#),
        (#"<a><token type="string">T-1</token><n>1</n></a>"#, #"<a><token type="string">***</token><n>1</n></a>"#),
        (#"<a token="T-1"/><token/><b>x</b>"#, #"<a token="***"/><token/><b>x</b>"#), ("<a><pwd>cut of", "<a><pwd>***"),
        ("'http://ann:pw@hub/a' of ann@hub", "'http://ann:***@hub/a' of ann@hub"),
        ("send <cookie> now", "send <cookie> now"),
        ("bad token: it has expired", "bad token: it has expired"), ("tokens=3&auth_key=k", "tokens=3&auth_key=k"),
    ])
    func whatAPeerSendsIsMaskedByItsName(text: String, masked: String) { #expect(Secrets().masking(text) == masked) }

    @Test func everyEncodingIsMasked() {
        let value: Bytes = #"p@ss "wo/rd" <1>"#
        let secrets = secrets(value.text)
        for spelling in [value, value.percentEncoded, value.hex, value.escapedForXML, value.escapedForJSON ?? ""] {
            #expect(secrets.masking("(\(spelling.text))") == "(***)")
        }
        for user in ["al", "bob", "carl"] {
            let basic = Crypto.base64("\(user):\(value)").text
            // What is left is the user, and the digits that the secret shares with its neighbours.
            #expect(secrets.masking(basic).count <= (user.count + 1) * 4 / 3 + 7, "\(secrets.masking(basic))")
        }
    }

    @Test func aQuoteThatEndsWithinASecretIsMasked() {
        let start = "answered '" + String(repeating: "x", count: 50)
        #expect(secrets("Zq8-long-secret").masking(start + "Zq8-long-s', which") == start + "***', which")
        #expect(secrets("connected123").masking("connected") == "connected")
    }

    @Test func aWordIsMaskedOnlyAsAWholeValue() {
        let secrets = secrets("secret", "a")
        #expect(secrets.masking(#"{"secret":1,"p":"secret","c":"a"}"#) == #"{"secret":"***","p":"***","c":"a"}"#)
        let sentence = "a rule such as request.secret keeps a secret"
        #expect(secrets.masking(sentence) == sentence)
    }

    @Test func theCaretStaysUnderItsWord() {
        let position = SourcePosition(file: "a", line: 1, column: 26, excerpt: "{password: é long thing, oops: 1}")
        let masked = Secrets().masking(position)
        #expect(masked.excerpt == "{password: ***, oops: 1}" && masked.column == 26)
        #expect(masked.excerpt.dropFirst(masked.caret - 1).hasPrefix("oops"))
    }
}
