import SquallCodecs
import SquallCore
import SquallModel

extension RunResult {
    package init(_ json: JSON) {
        self.init()
        symptoms = json["symptoms"].list.compactMap { entry in
            var symptom = Symptom(entry)
            symptom?.time = entry["time"]?.instant
            return symptom
        }
        for member in json["strikes"]?.members ?? [] { strikes[member.key.text] = member.value.instant }
        (reached, story) = (json["reached"].texts, [StoryEntry](json["story"]))
        warnings = json["warnings"].texts
        remarks = json["remarks"].texts
        log = json["log"]?.string.flatMap(Crypto.bytes(fromBase64:)) ?? Bytes()
        (digest, work) = (json["digest"]?.text.text ?? "", json["work"]?.integer ?? 0)
        for member in json["metrics"]?.members ?? [] { metrics[member.key.text] = member.value.reading }
        histograms = json["histograms"].flatMap([Metric.Distribution: Histogram].init) ?? [:]
    }

    package var json: JSON {
        let symptoms = symptoms.map { symptom in
            symptom.json.setting("time", to: symptom.time.map { JSON($0.sinceStart.nanoseconds) } ?? .null)
        }
        return [
            "symptoms": .array(symptoms), "reached": JSON(reached), "log": .string(Crypto.base64(log)),
            "digest": JSON(digest), "warnings": JSON(warnings), "remarks": JSON(remarks),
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
