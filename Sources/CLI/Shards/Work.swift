import SquallCodecs
import SquallCore
import SquallKit
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario
import SquallWorkers

/// What a command was asked to do. Shards belong together only if this is the same for all.
struct Work: Hashable {
    /// They say where and how fast the work is done, and change no result.
    private static let circumstances: [Option] = [Results.out, WorkerPool.jobs, Shard.option(), Slurm.option, .quiet]

    private static var stretchingRounds: Int { 200_000 }

    let version: String
    let model: ModelVersion
    /// Of the executable. It is empty in work that is not divided, and in the shards of release 0.1.0.
    let build: String
    let command: String
    /// Without their secrets.
    let arguments: [String]
    /// Of all that was read from files, and of the secrets.
    let inputs: String

    var json: JSON {
        [
            "squall": JSON(version), "model": JSON(model.number), "build": JSON(build), "command": JSON(command),
            "arguments": JSON(arguments),
            "inputs": JSON(inputs),
        ]
    }

    /// How this differs from `usual`.
    func difference(from usual: Work) -> String? {
        if version != usual.version { return "Squall \(version) made it, not \(usual.version)" }
        if model != usual.model {
            return
                "it is from model \(model.number) of the simulator, not \(usual.model.number); give every shard the same executable"
        }
        if build != usual.build { return "another build of Squall made it; give every shard the same executable" }
        if command != usual.command || arguments != usual.arguments {
            return "it ran \(([command] + arguments).shellLine), not \(([usual.command] + usual.arguments).shellLine)"
        }
        guard inputs != usual.inputs else { return nil }
        // Only a stretched hash is this long.
        return "the files that it read had other contents" + (inputs.count > 16 ? ", or it had other secrets" : "")
    }
}

extension Work {
    init(_ command: Command, _ arguments: Arguments, inputs: Fingerprint) throws(FileError) {
        // A quick hash of a secret would let whoever reads shard.json try guesses quickly.
        let hash =
            KnownSecrets.isEmpty
            ? inputs.hex : Crypto.stretched(inputs.hex, salt: "squall inputs", rounds: Self.stretchingRounds).hex.text
        self.init(
            version: Squall.version, model: .current, build: Self.isDivided(arguments) ? try Executable.build() : "",
            command: command.name, arguments: Self.words(of: arguments).map(KnownSecrets.shown), inputs: hash)
    }

    /// Those that every shard is given. They hold the secrets.
    static func words(of arguments: Arguments) -> [String] { arguments.words(without: circumstances) }

    private static func isDivided(_ arguments: Arguments) -> Bool {
        arguments.has(Shard.option()) || arguments.has(Slurm.option)
    }

    /// Nil unless the work is divided, since only then is it worth reading everything once more.
    init?(_ command: Command, _ arguments: Arguments, of suite: Suite, known: KnownFailures = KnownFailures()) throws {
        guard Self.isDivided(arguments) else { return nil }
        var inputs = Fingerprint(known.entries.map(\.id).joined(separator: "\n"))
        for scenario in suite.scenarios {
            let document = try ScenarioDocument(scenario, tracesIn: "traces", read: Disk.read)
            inputs.add(Fingerprint(scenario.path).value, document.fingerprint.value)
            try inputs.add(files: scenario.plan?.programFiles ?? [])
        }
        try self.init(command, arguments, inputs: inputs)
    }

    init(_ json: JSON) {
        self.init(
            version: json["squall"].words, model: ModelVersion(json["model"]?.integer), build: json["build"].words,
            command: json["command"].words,
            arguments: json["arguments"].texts,
            inputs: json["inputs"].words)
    }
}
