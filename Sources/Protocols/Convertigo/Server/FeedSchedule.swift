import SquallCore

/// Says which of the open feeds a write concerns, so that the others cost it nothing.
///
/// A feed that has sent all that there is sleeps, until there is a change that it may list or its session loses its user.
struct FeedSchedule {
    enum Topic: Hashable {
        /// A change that anyone may read, by the number of its database.
        case database(Int)
        case reader(Bytes, database: Int)
        case session(Bytes)
    }

    private struct Subscription {
        let database: Int
        let topics: [Topic]
    }

    private var subscriptions: [StreamID: Subscription] = [:]
    private var listeners: [Topic: Set<StreamID>] = [:]
    /// Those that have had something happen since the feeds were last woken.
    private var raised: Set<Topic> = []
    /// For each feed that is awake, the sequence up to which it slept.
    private var awake: [StreamID: Int] = [:]
    /// By database, the sequence up to which sleeping feeds have nothing to list.
    private var passed: NumberMap<Int> = NumberMap()
    /// The writes that the feeds have not been woken for.
    private var news: [(database: Int, sequence: Int)] = []

    /// A new feed is awake.
    mutating func add(_ feed: Feed, in session: Bytes?, on stream: StreamID) {
        var topics: [Topic] = [.database(feed.connector)]
        if let user = feed.user { topics.append(.reader(user, database: feed.connector)) }
        if let session { topics.append(.session(session)) }
        subscriptions[stream] = Subscription(database: feed.connector, topics: topics)
        for topic in topics { listeners[topic, default: []].insert(stream) }
        awake[stream] = 0
    }

    mutating func remove(_ stream: StreamID) {
        for topic in subscriptions.removeValue(forKey: stream)?.topics ?? [] {
            listeners[topic]?.remove(stream)
            if listeners[topic]?.isEmpty == true { listeners[topic] = nil }
        }
        awake[stream] = nil
    }

    /// The sequence up to which the feed has nothing to list.
    func sleptThrough(_ stream: StreamID) -> Int {
        awake[stream] ?? subscriptions[stream].flatMap { passed[$0.database] } ?? 0
    }

    /// The feed has looked for changes. It must stay awake if it could not send more.
    mutating func rest(_ stream: StreamID, staysAwake: Bool) { awake[stream] = staysAwake ? 0 : nil }

    mutating func noteWrite(_ sequence: Int, for readers: Readers, in database: Int) {
        news.append((database, sequence))
        guard case .only(let users) = readers else { return raise(.database(database)) }
        for user in users { raise(.reader(user, database: database)) }
    }

    mutating func raise(_ topic: Topic) { if listeners[topic] != nil { raised.insert(topic) } }

    /// The feeds that are to look for changes now, in no order. Nil if nothing has been written.
    mutating func takeDue() -> [StreamID]? {
        guard !news.isEmpty else { return nil }
        for topic in raised {
            for stream in listeners[topic] ?? [] { awake[stream] = sleptThrough(stream) }
        }
        for (database, sequence) in news { passed.set(sequence, for: database) }
        raised = []
        news = []
        let due = Array(awake.keys)
        // A table keeps its largest size, which every later write would have to walk.
        if awake.capacity > 4 * awake.count + 16 { awake = Dictionary(uniqueKeysWithValues: zip(due, awake.values)) }
        return due
    }
}
