import SquallCodecs
import SquallCore
import SquallWeb
import Testing

@testable import SquallEventflit

/// What is read in place must be what the JSON tree gives.
struct ReadingTests {
    /// The text, and many copies of it with one byte changed.
    func variants(of text: String) -> [Bytes] {
        var random = RandomStream(seed: 5)
        let bytes = Array(text.utf8)
        return [Bytes(text)]
            + (0..<1500).map { _ in
                var changed = bytes
                changed[random.integer(below: bytes.count)] = bytes[random.integer(below: bytes.count)]
                return Bytes(changed)
            }
    }

    @Test func aGreeting() {
        for text in variants(of: #"{"socket_id":"12.5","activity_timeout":120, "x":[]}"#) {
            let (greeting, tree) = (Greeting(parsing: text), try? JSON(parsing: text))
            #expect(greeting.socketID == tree?["socket_id"]?.string)
            #expect(greeting.activityTimeout == tree?["activity_timeout"]?.integer)
        }
    }

    @Test func aGreetingMayStateTheLongestTimeout() {
        #expect(Greeting(parsing: #"{"activity_timeout":9223372036854775807}"#).activityTimeout == .max)
    }

    @Test func aRequest() {
        for text in variants(of: #"{"channel":"a\/b","auth":"k:1","channel_data":"{\"a\":1}","user_data":7}"#) {
            let (request, tree) = (SocketRequest(parsing: text), try? JSON(parsing: text))
            #expect(request.channel == tree?["channel"]?.string && request.hasChannel == (tree?["channel"] != nil))
            #expect(request.auth == tree?["auth"]?.string && request.channelData == tree?["channel_data"]?.string)
            #expect(request.userData == tree?["user_data"]?.string)
        }
    }

    @Test func aMemberList() {
        let roster = #"{"x":[{}],"presence":{"ids":["a",1],"hash":{"\u0061":null,"1":{"b":[2]}},"count":2}}"#
        for text in variants(of: roster) {
            let (list, tree) = (MemberList(parsing: text), (try? JSON(parsing: text))?["presence"])
            #expect(list.userIDs == tree?["hash"]?.members?.map(\.key))
            #expect(list.ids?.count == tree?["ids"]?.elements?.count)
            #expect(list.count?.integer(in: text) == tree?["count"]?.integer)
            #expect(list.exists == (tree ?? .null != .null))
        }
        #expect(MemberList(parsing: #"{"presence":{"hash":{"a":1},"hash":null}}"#).users == nil)
        #expect(MemberList(parsing: Bytes(roster)).idsAreUsers)
        #expect(!MemberList(parsing: #"{"presence":{"ids":["a"],"hash":{"b":null}}}"#).idsAreUsers)
    }

    @Test func aMember() {
        let added =
            #"{"event":"pusher_internal:member_added","channel":"c","data":"{\"user_id\":\"17\",\"user_info\":null}"}"#
        for message in variants(of: added).compactMap({ Envelope(parsing: $0) }) {
            let expected = Member(parsing: message.data)
            #expect(message.member?.id == expected?.id && message.member?.info == expected?.info)
        }
    }

    @Test(arguments: [3, 12, 200]) func aChannelListKeepsItsOrder(names: Int) {
        var (random, list, model) = (RandomStream(seed: 2), ChannelList<Bytes>(), [Bytes]())
        for step in 0..<1500 {
            let name: Bytes = "c\(random.integer(below: names))"
            let place = list.place(of: name)
            #expect(place.map { list[$0] } == model.first { $0 == name })
            if let place {
                list.remove(at: place)
                model.removeAll { $0 == name }
            } else if step < 1000 {
                list.append(name)
                model.append(name)
            }
            #expect(list.all == model && list.count == model.count)
        }
    }

    @Test func callbacksComeInTheOrderOfBinding() {
        var (random, callbacks, model) = (RandomStream(seed: 4), Callbacks<Int>(), [Callbacks<Int>.Binding]())
        for _ in 0..<1000 {
            let (id, scope) = ("b\(random.integer(below: 20))" as Bytes, random.integer(below: 3))
            let event: Bytes? = random.chance(0.3) ? nil : "e\(random.integer(below: 2))"
            switch random.integer(below: 10) {
            case 0:
                callbacks.unbind(in: scope)
                model.removeAll { $0.scope == scope }
            case 1, 2:
                callbacks.unbind(id: id)
                model.removeAll { $0.id == id }
            default:
                let binding = Callbacks.Binding(id: id, scope: scope, event: event)
                callbacks.bind(binding)
                model = model.filter { $0.id != id } + [binding]
            }
            let expected = model.filter { $0.scope != 1 && $0.event ?? "e0" == "e0" }
            #expect(callbacks.bound(to: "e0", in: [2, 0]).map(\.id) == expected.map(\.id))
            #expect(callbacks.isEmpty == model.isEmpty)
        }
    }
}
