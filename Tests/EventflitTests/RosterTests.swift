import SquallCodecs
import SquallCore
import SquallWeb
import Testing

@testable import SquallEventflit

struct RosterTests {
    @Test(arguments: 0..<8 as Range<UInt64>) func agreesWithADictionary(seed: UInt64) {
        var (random, model) = (RandomStream(seed: seed), [String: String]())
        var context = Context(directory: NodeDirectory(), describesMessages: false)
        let (roster, infos) = (Roster(), ["null", "", #"{"seat":1}"#])
        for _ in 0..<300 {
            let user = "u\(random.integer(below: 100))"
            model[user] = random.chance(0.6) ? infos[random.integer(below: infos.count)] : nil
            if let info = model[user] {
                let (id, details): (Bytes, Bytes) = (Bytes(user), Bytes(info))
                roster.add(id.span, info: details.span, &context)
            } else {
                roster.remove(Bytes(user), &context)
            }
        }
        let members = roster.members(context)
        #expect(members.map(\.id.text) == model.keys.sorted() && roster.count == model.count)
        #expect(members.allSatisfy { $0.info.text == model[$0.id.text] })
    }

    @Test(
        arguments: [
            (#""ann""#, "ann"), (#""a\"n\u006e""#, "a\"nn"), (#""é""#, "é"), ("7", "7"), ("\"\"", nil),
            (#""a"b""#, nil),
            (#""\x""#, nil),
        ] as [(String, String?)])
    func aMemberIsReadAlikeInAnySpelling(written: String, id: String?) {
        for space in ["", " "] {
            let member = Member(parsing: Bytes(#"{"user_id":\#(space)\#(written),"user_info":null}"#))
            #expect(member?.id.text == id && member?.info.text == id.map { _ in "null" })
        }
    }
}
