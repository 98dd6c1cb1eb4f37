import Foundation
import SquallCore
import SquallKit
import Testing

/// Secrets are in captures, and nowhere else.
struct SecretTests {
    static let marker: String = PlantedScenario.marker
    static let login: String = """
        protocol: convertigo
        duration: 3s
        params: {word: open sesame, calls: 1}
        nodes:
          hub: {role: server, options: {sequences: {login: {login_as: user, requires: {password: $word}}}}}
          device: {role: client, options: {fail_on_error_document: true}}
        timeline:
          - {who: device, do: call, requestable: .login, params: {user: alice, password: $word}}
        chaos: {faults: [skew], rate: 1/d}
        expect: [calls.ok == $calls]

        """

    let space: Workspace

    init() throws { space = try Workspace() }

    /// `$0` is Squall.
    @discardableResult func shell(_ script: String) throws -> Workspace.Result {
        try space.run(["sh", "-c", script, Workspace.program])
    }

    /// The files under `out` that hold the text.
    func files(holding text: String = marker) throws -> [Substring] {
        try space.run(["grep", "-rlF", text, "out"]).output.split(separator: "\n")
    }

    func expectOnlyCaptures(toHold text: String = marker) throws {
        #expect(try files(holding: text).filter { !$0.contains(".pcap") } == [])
    }

    @Test(arguments: Squall.protocols.map(\.name)) func everyCommandKeepsEverySecretToItsCaptures(name: String) throws {
        let planted = PlantedScenario(try #require(Squall.protocols.first { $0.name == name }))
        try #require(!planted.sites.isEmpty)
        try space.write(planted.text, to: "a.yaml")
        try space.write(planted.text.replacing("role:", with: "rolle: x, role:"), to: "unsound.yaml")
        try space.write(planted.text.replacing("params: {", with: "params: {]"), to: "unparsed.yaml")
        try space.run(["mkdir", "out"])
        var commands: [(line: String, status: Int)] = [
            ("validate a.yaml --resolved", 0), ("validate unsound.yaml", 2), ("run unparsed.yaml", 2),
            ("sweep a.yaml --dry-run --vary p0=\(Self.marker)00,\(Self.marker)01", 0),
        ]
        let listener = planted.description.roles.first { $0.stance == .listens }?.name ?? ""
        for status in 0...1 {
            let given = "a.yaml --set starts=\(status) --set p0=\(Self.marker)ff"
            let out = "out/\(status)"
            commands += [
                "run \(given) --trace --pcap --pcapng --rules --shard 1/1 --out \(out)/run",
                "merge \(out)/run --out \(out)/merge", "story \(given) --out \(out)/story",
                "explore \(given) --seeds 1 --shrink 200ms --jobs 1 --shard 1/1 --out \(out)/explore",
                "sweep a.yaml --set starts=\(status) --vary p0=\(Self.marker)00,\(Self.marker)01 --seeds 1 "
                    + "--jobs 1 --shard 1/1 --out \(out)/sweep",
            ].map { ($0, status) }
            commands.append(("compare out/0/run \(out)/run --out \(out)/compare", -1))
            guard planted.description.captureRequirements != nil else { continue }
            let check = "check \(out)/run/a/capture.pcap --protocol \(name) --scenario \(given) --out \(out)/check"
            let serve = "serve brief.yaml \(given.dropFirst(7)) --listen the_\(listener)=0 --trace --out \(out)/serve"
            commands += [(check, 0), (serve, status)]
        }
        try space.write(
            planted.text.replacing("3s", with: "300ms").replacing("at: 1s", with: "at: 0s"), to: "brief.yaml")
        for (line, status) in commands {
            let result = try shell(#"GITHUB_ACTIONS=true "$0" "# + line)
            #expect(
                status < 0 ? result.status < 2 : result.status == status, "\(line): \(result.output)\(result.errors)")
            #expect(!(result.output + result.errors).contains(Self.marker), "\(line): \(result.output)\(result.errors)")
        }
        try expectOnlyCaptures()
        #expect(try space.text("out/1/run/junit.xml").contains("--set p0=..."))
    }

    @Test(arguments: [
        "{role: client, options: {auth_headers: {Authorization: Bearer @}}}",
        "{role: client, options: {auth_headers: {Cookie: a=b; session=@}}}",
        "{role: client, options: {auth_headers: {X-Api-Key: @}, auth_params: {access_token: @-$index}}}",
        "{role: client, options: {auth_endpoint: '/auth?token=@'}}", "{role: client, options: {secert: @}}",
        "{role: client, secret: @}",
    ])
    func secretsAreKnownByTheirNames(node: String) throws {
        let nodes = "{hub: {role: server}, api: {role: backend}, app: \(node.replacing("@", with: "$word"))}"
        try space.write("params: {word: \(Self.marker)}\nnodes: \(nodes)", to: "part.yaml")
        try space.write(
            "include: part.yaml\nprotocol: eventflit\nduration: 1s\nname: about \(Self.marker)", to: "a.yaml")
        try space.write(
            "protocol: eventflit\nduration: 1s\nnodes: " + nodes.replacing("$word", with: Self.marker), to: "b.yaml")
        let result = try shell(#""$0" validate --resolved a.yaml b.yaml"#)
        #expect(result.output.contains("Secrets are left out") || result.errors.contains("unknown key"))
        #expect(!(result.output + result.errors).contains(Self.marker), "\(result.output)\(result.errors)")
    }

    @Test(arguments: [
        "secret: *@", "secret: !@ ", "secret:@", "secret: ab,@", "secret: ab}@", #"secret: "$@""#, #"secret: "${@}""#,
        #"secret: "ab"@""#, "secret : @, [", "secret @", "secret=@", "secret: !@%41 ", "credentials: {pin: @}",
        "host: 'http://ann:@@a', hots: 1",
    ])
    func aSecretThatBreaksItsLineIsNotQuoted(entry: String) throws {
        let options = entry.replacing("@", with: "Zq9MARKERx77", maxReplacements: 1)
        try space.write(
            "protocol: eventflit\nduration: 1s\nnodes:\n  hub: {role: server, options: {\(options)}}", to: "a.yaml")
        let result = try space.squall("validate", "a.yaml")
        #expect(result.status == 2 && !result.errors.contains("MARKER"), "\(result.errors)")
    }

    @Test(arguments: ["--set word:@", "--set word:@==", "--set-env @", "--set-env @=="])
    func aMistypedAssignmentIsNotQuoted(words: String) throws {
        try space.write(Self.login, to: "a.yaml")
        let result = try space.squall(line: "run a.yaml " + words.replacing("@", with: Self.marker))
        #expect(result.errors.contains("takes NAME=") && !result.errors.contains(Self.marker))
    }

    @Test func aNameAloneHidesNoNumber() throws {
        try space.write(
            """
            protocol: eventflit
            duration: 1s
            params: {per_token: 2, cookie: 3, page_token: 1000, secret: ...}
            links: {far: {latency: 1ms}}
            nodes: {hub: {role: server, options: {secret: $secret}}, api: {role: backend}, app: {role: client, count: $per_token}}
            timeline: [{who: api, do: publish, channel: a, event: e$page_token, data: {token: BTC, nextPageToken: 1234}}]
            expect: [connected < $cookie]
            """, to: "a.yaml")
        #expect(try space.squall(line: "validate a.yaml").errors.contains("secret: ...}"))
        for name in ["per_token", "cookie", "page_token"] {
            #expect(
                try space.squall(line: "sweep a.yaml --set secret=s --dry-run --vary \(name)=3,1000").output.contains(
                    "3, 1000"))
        }
        try space.squall(line: "sweep a.yaml --set secret=s --vary api.options.secret=1234,5678 --seeds 1 --out o")
        #expect(try space.squall(line: "compare o o").output.contains("matched by position"))

        let resolved = try space.squall(line: "validate a.yaml --resolved --set secret=s").output
        #expect(resolved.contains("{token: BTC, nextPageToken: 1234}"))
        try space.write(resolved, to: "b.yaml")
        let result = try space.squall(line: "validate b.yaml --set secret=s --set page_token=1")
        #expect(result.status == 0 && result.errors == "", "\(result.errors)")
    }

    @Test func theWireIsQuotedWithoutThem() throws {
        let token = #"\#(Self.marker) "&/ü"#
        try space.write(
            """
            protocol: migratorydata
            duration: 5s
            params: {word: x}
            nodes:
              hub: {role: server, options: {entitlement: rules, entitlement_rules: {$word: {all: [/a]}}}}
              app: {role: client, options: {entitlement_token: $word}}
              probe: {role: peer}
            timeline:
              - {who: app, do: set_http_header, header: X-Api-Key, value: \(Self.marker)-header}
              - {who: app, do: connect}
              - {who: app, do: subscribe, subject: /a}
              - {at: 1s, who: app, do: publish, subject: /a, data: $word and \(Self.marker)-header}
              - {who: probe, do: request, path: '/rest/produce?subject=/a&data=x&token=\(Self.marker)-query'}
            expect: [delivered == 1, {who: app, event: message, where: {data: other}}]
            """, to: "a.yaml")
        let result = try space.squall(
            "run", "a.yaml", "--set", "word=" + token, "--trace", "--pcap", "--out", "out/run")
        #expect(result.status == 1 && result.output.contains("1 of 2 hold"), "\(result.output)\(result.errors)")
        let story = try space.squall(
            "story", "a.yaml", "--set", "word=" + token, "--node", "probe", "--out", "out/story")
        #expect(story.output.contains("token=***") && !(story.output + result.output).contains(Self.marker))
        #expect(try space.text("out/run/a/trace.jsonl").contains(#""data":"*** and ***""#))
        #expect(try files().sorted() == ["out/run/a/capture.pcap", "out/story/a/capture.pcap"])
    }

    @Test(arguments: ["a", "1", "passed", "connected", "app", "\"", "1000"])
    func aCommonWordAsASecretChangesNoReport(word: String) throws {
        try space.write(CommandLineTests.passing, to: "a.yaml")
        try space.squall("run", "a.yaml", "--trace", "--out", "plain")
        try space.squall("run", "a.yaml", "--trace", "--set", "hub.options.secret=" + word, "--out", "out")
        for file in ["report.json", "junit.xml", "summary.md", "a/trace.jsonl"] {
            let masked = try space.text("out/" + file).replacing(" --set hub.options.secret=...", with: "")
            #expect(try masked == space.text("plain/" + file), "\(file)")
        }
    }

    @Test(arguments: ["run", "sweep"]) func aLimitThatIsASecretIsNotKeptForItsChart(command: String) throws {
        let scenario = """
            protocol: eventflit
            duration: 1s
            params: {secret: 918273645546}
            nodes: {hub: {role: server, options: {secret: $secret}}}
            expect: [delivered < $secret]
            """
        try space.write(scenario, to: "a.yaml")
        #expect(try space.squall(command, "a.yaml", "--out", "out").status == 0)
        #expect(try !space.text("out/report.json").contains("918273645546"))
    }

    @Test func aSecretFromTheEnvironmentIsRepeatedByItsVariable() throws {
        try space.write(Self.login.replacing("open sesame", with: "..."), to: "a.yaml")
        let run = #""$0" run a.yaml --set calls=2 --pcap --out out "#
        let result = try shell("WORD=\(Self.marker) \(run) --set-env word=WORD")
        #expect(result.status == 1 && result.output.contains("--set calls=2 --set-env word=WORD\n"))
        #expect(try files() == ["out/a/capture.pcap"])
        for (words, message) in [
            ("", "the secret 'word' is left out"), ("--set word=...", "the secret 'word' is left out"),
            ("--set-env word=\(Self.marker)", "that environment variable is empty or not set"),
            ("--set word=a --set hub.options.sequences.login.requires.password=...", "is left out"),
        ] {
            let refused = try shell(run + words)
            #expect(refused.status == 2 && refused.errors.contains(message), "\(refused.errors)")
            #expect(!refused.errors.contains(Self.marker))
        }
    }

    @Test func aResolvedScenarioRunsAlikeOnceItsSecretsAreGiven() throws {
        try space.write(Self.login.replacing("$word", with: "key-$index"), to: "a.yaml")
        try space.write(try space.squall("validate", "a.yaml", "--resolved").output, to: "b.yaml")
        #expect(try !space.text("b.yaml").contains("key-"))
        #expect(try space.squall(line: "run a.yaml b.yaml --set password=key-").status == 0)
        #expect(try Set(space.report().runs.map(\.digest)).count == 1)
    }

    @Test func aShrunkScenarioRunsAsItIs() throws {
        try space.write(Self.login, to: "a.yaml")
        let explore = "explore a.yaml --set word=\(Self.marker) --set calls=0 --seeds 1 --out out"
        #expect(try space.squall(line: explore).status == 1)
        #expect(try files() == [])
        #expect(try shell(#""$0" run out/shrunk/*.yaml"#).output.contains("calls.ok = 1"))
    }

    @Test func aShrunkScenarioNamesASecretThatItCannotDoWithout() throws {
        // The server puts its password together, so only the real one equals it.
        let text = Self.login.replacing("requires: {password: $word}", with: "requires: {password: 7$(index)07}")
        try space.write(text, to: "a.yaml")
        let result = try space.squall(line: "explore a.yaml --set word=7007 --set calls=0 --seeds 1 --out out")
        let words = try #require(result.output.firstMatch(of: /Repeat with: squall (.+ --set word=)\.\.\./)).1
        #expect(try space.squall(line: words + "7007").status == 1)
        #expect(try space.squall(line: words + "...").status == 2)
    }

    @Test func shardsWithOtherSecretsAreNotMerged() throws {
        try space.write(Self.login, to: "a.yaml")
        for (out, word, shard) in [("1", "one", 1), ("2", "one", 2), ("3", "two", 2)] {
            try space.squall(line: "run a.yaml --set word=\(Self.marker)\(word) --shard \(shard)/2 --out out/\(out)")
        }
        #expect(try space.squall(line: "merge out/1 out/2").status == 0)
        #expect(try space.squall(line: "merge out/1 out/3").errors.contains("or it had other secrets"))
        #expect(try files() == [])
    }
}
