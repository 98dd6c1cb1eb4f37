import SquallCodecs
import SquallCore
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

    /// The published page prints the presence digest beside this other name, which has its own.
    @Test func signsTheUsersDataExactly() {
        #expect(
            credentials.authorization(
                socketID: "1234.1234", channel: "presence-foobar",
                channelData: #"{"user_id":10,"user_info":{"name":"Mr. Channels"}}"#)
                == "278d425bdf160c739803:31935e7d86dba64c2a90aed31fdc61869f9b22ba9d8863bba239c03ca481bc80")
    }

    @Test func signsASignIn() {
        #expect(
            credentials.authorization(socketID: "1234.1234", userData: #"{"id":"12345"}"#)
                == "278d425bdf160c739803:4708d583dada6a56435fb8bc611c77c359a31eebde13337c16ab43aa6de336ba")
    }

    @Test func signsAndChecksRequests() {
        let target = credentials.signedTarget(
            of: HTTPRequest("POST", "/apps/3/events", headers: HTTPHeaders(), body: body), at: time)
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
