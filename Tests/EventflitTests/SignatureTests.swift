import SquallCore
import SquallWire
import Testing

@testable import SquallEventflit

/// The vectors are those that Pusher publishes for its protocol.
struct SignatureTests {
    let credentials = Credentials(
        Settings(["app_id": .text("3"), "key": .text("278d425bdf160c739803"), "secret": .text("7ad3773142a6692b25b8")]))
    let body: Bytes = #"{"name":"foo","channels":["project-3"],"data":"{\"some\":\"data\"}"}"#
    let time = Interval.seconds(1_353_088_179)

    @Test func signsChannels() {
        #expect(
            credentials.authorization(socketID: "1234.1234", channel: "private-foobar", channelData: nil)
                == "278d425bdf160c739803:58df8b0c36d6982b82c3ecf6b4662e34fe8c25bba48f5369f135bf843651c3a4")
        #expect(
            credentials.authorization(
                socketID: "1234.1234", channel: "presence-foobar",
                channelData: #"{"user_id":10,"user_info":{"name":"Mr. Pusher"}}"#)
                == "278d425bdf160c739803:afaed3695da2ffd16931f457e338e6c9f2921fa133ce7dac49f529792be6304c")
    }

    @Test func signsAndChecksRequests() {
        let target = credentials.signedTarget(method: "POST", path: credentials.eventsPath, body: body, at: time)
        let request = HTTPRequest("POST", target, headers: HTTPHeaders(), body: body)
        #expect(request.query["body_md5"] == "ec365a775a4cd0599faeb73354201b6f")
        #expect(request.query["auth_signature"] == "da454824c97ba181a32ccc17a72625ba02771f50b50e1e7430e47a1f3f457e6c")

        #expect(credentials.objection(to: request, at: time + .seconds(600)) == nil)
        #expect(credentials.objection(to: request, at: time + .seconds(601)) != nil)
        #expect(
            credentials.objection(to: HTTPRequest("POST", target, headers: HTTPHeaders(), body: "{}"), at: time) != nil)
        #expect(
            credentials.objection(
                to: HTTPRequest("POST", "\(target)&more=1", headers: HTTPHeaders(), body: body), at: time) != nil)
    }
}
