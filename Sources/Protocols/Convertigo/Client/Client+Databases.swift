import SquallCodecs
import SquallCore

/// Calls to local databases.
extension Client {
    mutating func perform(_ verb: Requestable.Verb, on name: Bytes, for call: Call, _ context: inout Context)
        throws(CallError)
    {
        if let id = call.liveID {
            guard [.get, .all, .view, .getAttachment].contains(verb) else { throw .notLive }
            if !call.lapsed.contains(.live(id)) {
                watchers.set(live: Watchers.Live(database: name, verb: verb, call: call), as: id)
            }
        }
        if verb == .reset || verb == .destroy, durable.databases.position(of: name) != nil {
            for direction in Direction.allCases { replications.stop(direction, of: name, &context) }
            durable.databases.remove(name)
            context.emit(Event(Stored.destroyed.kind, context.symbol(name)))
        }
        guard verb != .destroy else { return answer(call, with: .ok, &context) }
        let index = open(name, &context)
        guard verb.directions.isEmpty else { return try replicate(name, verb.directions, for: call, &context) }
        run(verb, on: index, for: call, as: .local, &context)
        if verb == .reset { rerunLiveRequests(of: index, &context) }
    }

    /// Tells of a database's new writes: first that they are stored, and then its watchers.
    mutating func reportWrites(of index: Int, _ context: inout Context) {
        let writes = takeWrites(of: index, &context)
        if !writes.isEmpty { tellWatchers(of: writes, in: index, &context) }
    }

    mutating func answer(
        _ call: Call, with answer: LocalDatabase.Answer, as source: ClientEvent.Source = .local,
        _ context: inout Context
    ) {
        switch answer {
        case .file(let data):
            succeed(call, with: data, read: .string(Crypto.base64(data)), from: source, &context)
        case .json(let json) where call.format == .json:
            succeed(call, with: json.encoded(), read: json, from: source, &context)
        case .json(let json):
            let document = XMLElement(localResult: json)
            succeed(
                call, with: document.encoded(), read: ["document": document.json(typed: true)], from: source, &context)
        }
    }

    private mutating func open(_ name: Bytes, _ context: inout Context) -> Int {
        if let index = durable.databases.position(of: name) { return index }
        let local = LocalDatabase(name, number: durable.databasesMade, options)
        durable.databases.set(local, for: name)
        durable.databasesMade += 1
        local.database.announce(as: name, number: local.number, &context)
        return durable.databases.keys.count - 1
    }

    private mutating func run(
        _ verb: Requestable.Verb, on index: Int, for call: Call, as source: ClientEvent.Source, _ context: inout Context
    ) {
        do {
            let result = try durable.databases.values[index].perform(verb, call, &context)
            // A write is on disk before it is acknowledged.
            let writes = takeWrites(of: index, &context)
            answer(call, with: result, as: source, &context)
            if !writes.isEmpty { tellWatchers(of: writes, in: index, &context) }
        } catch {
            fail(call, with: CallError(error), &context)
        }
    }

    private mutating func takeWrites(of index: Int, _ context: inout Context) -> [Database.Write] {
        let writes = durable.databases.values[index].database.takeWrites()
        let name = durable.databases.keys[index]
        for number in writes.indices { Stored.emit(writes[number], in: name, &context) }
        if !writes.isEmpty { replications.noteWrites(to: name) }
        return writes
    }

    private mutating func tellWatchers(of writes: [Database.Write], in index: Int, _ context: inout Context) {
        watchers.tellListeners(of: durable.databases.keys[index], about: writes, options, &context)
        rerunLiveRequests(of: index, &context)
    }

    private mutating func rerunLiveRequests(of index: Int, _ context: inout Context) {
        for live in watchers.liveRequests(of: durable.databases.keys[index]) {
            run(live.verb, on: index, for: live.call, as: .live, &context)
        }
    }
}
