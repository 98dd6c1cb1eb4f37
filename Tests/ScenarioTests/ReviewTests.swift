import SquallCore
import SquallScenario
import TestSupport
import Testing

/// The warnings about keys that all protocols share, and about the arguments of actions.
struct ReviewTests {
    private static let channels = """
        protocol: eventflit
        duration: 1m
        nodes: {hub: {role: server}, api: {role: backend}, app: {role: client, count: 2}}
        """
    private static let mesh = "{protocol: bridgefy, duration: 1m, nodes: {app: {role: phone, count: 2}}}"
    private static let sync = """
        {protocol: convertigo, duration: 1m, nodes: {hub: {role: server, options: {databases: {d: }}}, app: {role: client}}}
        """

    /// The first name that each message quotes.
    private func named(_ text: String, over base: String) throws -> [String] {
        let scenario = try load("include: base.yaml\n" + text, files: ["base.yaml": base])
        #expect(scenario.plan != nil, "\(scenario.diagnostics.map(\.message))")
        return scenario.diagnostics.map { String($0.message.drop { $0 != "'" }.dropFirst().prefix { $0 != "'" }) }
    }

    @Test(arguments: [
        ("nodes: {app: {link: {burst: 5}}}", ["burst"]),
        ("nodes: {app: {link: {up: {burst: 5}}}}", ["burst"]),
        ("nodes: {app: {link: a}}\nlinks: {a: {burst: 5}}", ["burst"]),
        ("nodes: {app: {link: b}}\nlinks: {a: {burst: 5}, b: {base: a, loss: 1%}}", []),
        ("nodes: {app: {link: {burst: 5}}}\ntimeline: [{who: app, do: degrade, loss: 5%}]", []),
        ("nodes: {app: {link: {burst: 5}}}\nchaos:", []),
        ("nodes: {app: {link: {burst: 2, loss: 80%}}}", ["burst"]),
        ("timeline: [{who: app, do: degrade, queue: 1kB}]", ["queue"]),
        ("nodes: {app: {link: {base: lte, queue: 1kB}}}", []),
        ("nodes: {app: {link: {base: lte, latency: 5ms}}}", ["jitter"]),
        ("nodes: {hub: {cpu: {cores: 4}}}", ["cores"]),
        ("nodes: {hub: {cpu: {cores: 4, per_accept: 1ms}, options: {accept_queue: 1}}}", []),
        ("nodes: {app: {cpu: {per_accept: 1ms}}}", ["per_accept"]),
        ("nodes: {app: {cpu: {per_handshake: 1ms}}}", ["per_handshake"]),
        ("nodes: {hub: {region: eu}}", ["region"]),
        ("nodes: {hub: {region: eu}, app: {region: r$index}}\nregions: [{between: [eu, r1], latency: 1s}]", []),
        (
            "nodes: {hub: {region: a}, app: {region: b}}\n"
                + "regions: [{between: [a, b], latency: 1s}, {between: [b, a], latency: 2s}]", ["regions"]
        ),
        ("params: {a: 1, b: 2, c: 3, d: 4}\nname: $a $(min(1, 2) + b) $$c d", ["c", "d"]),
        ("links: {far: {latency: 1s}}", ["far"]),
        ("links: {far: {latency: 1s}}\nparams: {net: lan}\nnodes: {app: {link: $net}}", []),
        ("nodes: {hub: {options: &same {secret: s}}, app: {options: *same}}", []),
        ("timeline: [{who: app.0, do: connect, over: 5s}]", ["over"]),
        ("timeline: [{who: app, when: {event: error}, do: connect, over: 5s}]", ["over"]),
        ("timeline: [{who: app, when: {who: hub, event: started}, do: connect, over: 5s}]", []),
        ("timeline: [{who: hub, do: stop}]", ["who"]),
        ("timeline: [{who: app, when: {event: error}, do: stop}]", []),
        ("timeline: [{who: app, do: reset, every: 30s, times: 4}]", ["times"]),
        ("timeline: [{who: app, do: reset, every: 30s, times: 3}]", []),
        ("timeline: [{who: app, do: churn, stay: 1s, away: 1s, noticed: true}]", ["noticed"]),
        ("timeline: [{who: app, do: skew, by: 0s}]", ["by"]),
        ("timeline: [{who: app, do: subscribe, channel: presence-a, channel_data: {user_id: a}}]", ["channel_data"]),
        ("timeline: [{who: api, do: authenticate, socket_id: 1.1, channel: private-a, user_id: a}]", ["user_id"]),
        ("chaos: {faults: reset, for: 1s}", ["for"]),
    ])
    func commonKeys(text: String, names: [String]) throws { #expect(try named(text, over: Self.channels) == names) }

    @Test(arguments: [
        ("nodes: {app: {link: lte}}", ["link"]),
        ("nodes: {app: {link: lte}, net: {role: license_server}}", []),
        ("nodes: {app: {move: {model: random_waypoint, start: 2m}}}", ["start"]),
        ("world: {range: 10, path_loss: {threshold: -80dBm, exponent: 3}}", ["threshold", "exponent"]),
        ("world: {range: 10, path_loss: {shadowing: 4dB, exponent: 3}}", []),
        ("timeline: [{who: app.0, do: partition, one_way: true}]", ["one_way"]),
        ("timeline: [{who: app, do: offline, noticed: false}]", ["noticed"]),
        ("timeline: [{who: app, do: degrade, loss: 5%, latency: 1s}]", ["latency"]),
        ("world: {radio: ideal}\nchaos: {faults: degrade}", ["degrade"]),
    ])
    func radios(text: String, names: [String]) throws { #expect(try named(text, over: Self.mesh) == names) }

    @Test(arguments: [
        ("get", "params: {docid: a, revs: true}", "has 'revs', which get does not use; it takes docid, rev, conflicts"),
        ("all", "params: {group: true}", "has 'group', which all does not use"),
        ("view", "params: {ddoc: a, view: b, key: 1, endkey: 2}", "has 'endkey', which does nothing beside 'key'"),
        ("all", "params: {startkey_docid: a}", "does nothing without 'startkey'"),
        ("post", "params: {_use_policy: create, _id: a}", "'_id', which the policy create does not use"),
        ("post", "params: {_use_policy: merg}", "'merg', which acts as none"),
        ("post", "params: {_use_polcy: merge}", "has '_use_polcy'"),
        (
            "put_attachment", "params: {docid: a, name: b, content: eA==}, data: x",
            "which the step's data or size replaces"
        ),
        ("create", "then: {requestable: 'fs://d.reset', params: {a: b}}", "has 'a', which reset does not use"),
        ("all", "cache: {ttl: 1s}", "'cache' does nothing here; it applies only on a call to the server"),
        ("all", "size: 1kB", "'size' does nothing here"),
    ])
    func localVerbs(verb: String, keys: String, message: String) throws {
        let text = "include: a.yaml\ntimeline: [{who: app, do: call, requestable: 'fs://d.\(verb)', \(keys)}]"
        let messages = try load(text, files: ["a.yaml": Self.sync]).diagnostics.map(\.message)
        #expect(messages.count == 1 && messages[0].contains(message))
    }

    @Test func aFlagThatIsNeitherTrueNorFalseFailsItsCall() throws {
        let steps = ["'fs://d.post', params: {_id: a}", "'fs://d.get', params: {docid: a, conflicts: yes}"].map {
            "who: app, do: call, requestable: \($0)"
        }
        let text = sketch("convertigo", "hub: {role: server}, app: {role: client}", for: "1s", steps, expect: [])
        #expect(try Play(text).codes("app") == ["query_parse_error"])
    }

    @Test func aStandardClusterHonoursNeitherHistoryNorGuarantees() throws {
        let base = "{protocol: migratorydata, duration: 1s, nodes: {hub: {role: server}, app: {role: client}}}"
        let steps = """
            timeline:
              - {who: app, do: subscribe, subject: /a, history: 5}
              - {who: app, do: publish, subject: /a, data: x, qos: guaranteed}
            """
        #expect(try named(steps, over: base) == ["history", "qos"])
        #expect(try named(steps + "\nnodes: {hub: {options: {delivery: guaranteed}}}", over: base) == [])
    }

    @Test(arguments: [
        ("timeline: [{who: api, do: publish_batch, events: {channel: a}}]", "'events' is not a list of mappings"),
        ("nodes: {x: {role: peer}}\ntimeline: [{who: x, do: send, chop: 0B}]", "'chop' would write nothing"),
        ("chaos: {for: 100us}", "no fault is this short"),
    ])
    func whatWouldMakeTheRunWrongIsRefused(text: String, message: String) throws {
        let scenario = try load("include: a.yaml\n" + text, files: ["a.yaml": Self.channels])
        #expect(scenario.plan == nil && scenario.diagnostics.map { $0.message.hasPrefix(message) } == [true])
    }

    @Test func aValueThatVariesIsRefusedForEveryMember() throws {
        let nodes = "hub: {role: server, count: 3, options: {member_timeout: $(30ms - 29ms * (index % 2))}}"
        let outcome = try outcome(of: sketch("migratorydata", nodes, for: "1s", [], expect: []))
        #expect(outcome.interruption?.message.contains("'member_timeout' is too short") == true)
    }

    @Test func aRampKeepsItsSlopeWhenTheRunEndsFirst() throws {
        let step = "who: api, do: publish, channel: c, event: e, size: 10B, rate: [0/s, 100/s], until: 100s"
        let play = try Play(
            sketch("eventflit", "hub: {role: server}, api: {role: backend}", for: "10s", [step], expect: []))
        // The rate reaches 10/s, so 50 are due, with a deviation of 7.
        #expect((25...75).contains(try #require(play["published"])))
    }

    @Test func aScriptedRequestGoesToTheNodeThatItNames() throws {
        let steps = ["to: api, ", "", "to: hub, "].flatMap {
            ["who: x, do: request, \($0)path: /a", "who: x, do: expect, frame: response"]
        }
        let nodes = "hub: {role: server}, api: {role: backend}, x: {role: peer}"
        let text = sketch("eventflit", nodes, for: "1s", steps, expect: ["{who: hub, check: packets > 0}"])
        #expect(try Play(text).failures == [])
        #expect(
            try Play(
                sketch(
                    "eventflit", nodes, for: "1s", Array(steps.prefix(4)), expect: ["{who: hub, check: packets == 0}"])
            ).failures == [])
    }

    @Test(arguments: [
        ("world: {contacts: f.txt}", "0 CONN 0 1 up\n1 C M1 0 1 10 50", "this message asks for a reply"),
        (
            "nodes: {app: {move: {model: trace, format: one, file: f.txt}}}", "0 9 0 9 0 9\n0 a 0 0\n0 b 1 1\n5 c 2 2",
            "this id is not in the first sample"
        ),
    ])
    func whatATraceHasInVainIsNamed(text: String, trace: String, message: String) throws {
        let scenario = try load("include: a.yaml\n" + text, files: ["a.yaml": Self.mesh, "f.txt": trace])
        #expect(scenario.plan != nil && scenario.diagnostics.map { $0.message.hasPrefix(message) } == [true])
    }
}
