import SquallCodecs
import SquallCore
import SquallKit
import SquallReport

/// What a worker is asked to run. It and each ``RunResult`` that answers it travel as one line of JSON.
struct RunRequest {
    /// Nil for those that the worker has from its last request.
    var text: String?
    var files: [String: Bytes]?
    /// They go with the text.
    var secrets: [String] = []
    var seed: UInt64?
    /// Seeds to go on with. Each is answered by a run of its own, which leaves out what those before it reached.
    var following: [UInt64] = []
    var yield: RunResult.Yield = .identity
    /// The CPU time after which a run that makes no progress has hung.
    var patience: Interval = .seconds(10)
    var workLimit: Int = .max
    /// Asks for captures, a trace and a story, in this folder and under this id.
    var exhibit: (folder: String, id: String, rule: String)?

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
            "exhibit": exhibit.map { JSON([$0.folder, $0.id, $0.rule]) },
        ])
    }
}

extension RunRequest {
    init(_ json: JSON) {
        (text, seed) = (json["text"]?.text.text, json["seed"].seed)
        secrets = json["secrets"].texts
        following = json["following"].list.compactMap { Optional($0).seed }
        yield = RunResult.Yield(rawValue: json["yield"]?.text.text ?? "") ?? .identity
        (workLimit, patience) = (json["work"]?.integer ?? .max, Interval(nanoseconds: json["patience"]?.integer ?? 0))
        files = json["files"]?.members.map {
            Dictionary($0.map { ($0.key.text, Crypto.bytes(fromBase64: $0.value.text) ?? "") }) { $1 }
        }
        if case let words = json["exhibit"].texts, words.count == 3 { exhibit = (words[0], words[1], words[2]) }
    }
}

extension RunResult {
    init(_ json: JSON) {
        self.init()
        symptoms = json["symptoms"].list.compactMap { entry in
            var symptom = Symptom(entry)
            symptom?.time = entry["time"]?.instant
            return symptom
        }
        for member in json["strikes"]?.members ?? [] { strikes[member.key.text] = member.value.instant }
        (reached, story) = (json["reached"].texts, [StoryEntry](json["story"]))
        warnings = json["warnings"].texts
        log = json["log"]?.string.flatMap(Crypto.bytes(fromBase64:)) ?? Bytes()
        (digest, work) = (json["digest"]?.text.text ?? "", json["work"]?.integer ?? 0)
        for member in json["metrics"]?.members ?? [] { metrics[member.key.text] = member.value.reading }
        histograms = json["histograms"].flatMap([Metric.Distribution: Histogram].init) ?? [:]
    }

    var json: JSON {
        let symptoms = symptoms.map { symptom in
            symptom.json.setting("time", to: symptom.time.map { JSON($0.sinceStart.nanoseconds) } ?? .null)
        }
        return [
            "symptoms": .array(symptoms), "reached": JSON(reached), "log": .string(Crypto.base64(log)),
            "digest": JSON(digest), "warnings": JSON(warnings),
            "work": JSON(work), "histograms": histograms.json,
            "metrics": .object(metrics.map { JSON.Member(Bytes($0), JSON(reading: $1)) }),
            "story": story.json,
            "strikes": .object(strikes.map { JSON.Member(Bytes($0), JSON($1.sinceStart.nanoseconds)) }),
        ]
    }
}

extension JSON {
    fileprivate var instant: Instant? { integer.map { Instant(Interval(nanoseconds: $0)) } }
}
