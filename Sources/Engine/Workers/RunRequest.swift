import SquallCodecs
import SquallCore
import SquallReport

/// What a worker is asked to run. It and each ``RunResult`` that answers it travel as one line of JSON.
package struct RunRequest {
    /// Nil for those that the worker has from its last request.
    var text: String?
    var files: [String: Bytes]?
    /// They go with the text.
    var secrets: [String] = []
    package private(set) var seed: UInt64?
    /// Seeds to go on with. Each is answered by a run of its own, which leaves out what those before it reached.
    package internal(set) var following: [UInt64]
    package let yield: RunResult.Yield
    /// The CPU time after which a run that makes no progress has hung.
    let patience: Interval
    let workLimit: Int
    /// Asks for captures, a trace and a story, in this folder and under this id.
    let artifacts: (folder: String, id: String, rule: String)?

    package init(
        seed: UInt64? = nil, following: [UInt64] = [], yield: RunResult.Yield = .identity,
        patience: Interval = .seconds(10), workLimit: Int = .max,
        artifacts: (folder: String, id: String, rule: String)? = nil
    ) {
        self.seed = seed
        self.following = following
        self.yield = yield
        self.patience = patience
        self.workLimit = workLimit
        self.artifacts = artifacts
    }

    /// What is left once its first seed has been answered.
    var rest: RunRequest? {
        guard let next = following.first else { return nil }
        var rest = self
        (rest.seed, rest.following) = (next, Array(following.dropFirst()))
        return rest
    }

    var json: JSON {
        JSON(members: [
            "following": .array(following.map { JSON($0) }), "secrets": JSON(secrets),
            "text": text.map { JSON($0) }, "seed": seed.map { JSON($0) }, "yield": JSON(yield.rawValue),
            "work": JSON(workLimit), "patience": JSON(patience.nanoseconds),
            "files": files.map { .object($0.map { JSON.Member(Bytes($0), .string(Crypto.base64($1))) }) },
            "artifacts": artifacts.map { JSON([$0.folder, $0.id, $0.rule]) },
        ])
    }
}

extension RunRequest {
    init(_ json: JSON) {
        let words = json["artifacts"].texts
        self.init(
            seed: json["seed"].seed, following: json["following"].list.compactMap { Optional($0).seed },
            yield: RunResult.Yield(rawValue: json["yield"]?.text.text ?? "") ?? .identity,
            patience: Interval(nanoseconds: json["patience"]?.integer ?? 0), workLimit: json["work"]?.integer ?? .max,
            artifacts: words.count == 3 ? (words[0], words[1], words[2]) : nil)
        text = json["text"]?.text.text
        secrets = json["secrets"].texts
        files = json["files"]?.members.map {
            Dictionary($0.map { ($0.key.text, Crypto.bytes(fromBase64: $0.value.text) ?? "") }) { $1 }
        }
    }
}
