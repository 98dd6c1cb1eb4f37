import SquallCodecs
import SquallCore

/// Calls that start and stop replications.
extension Client {
    mutating func replicate(_ name: Bytes, _ directions: [Direction], for call: Call, _ context: inout Context)
        throws(CallError)
    {
        for member in call.ownParameters
        where !["continuous", "cancel"].contains(member.key) || member.value.flag == nil {
            throw CallError(
                "bad_request",
                "a replication takes only continuous and cancel, each true or false; not \(member.key): \(member.value.text)"
            )
        }
        let names = [name] + (options.defaultDatabase == name ? [Bytes()] : [])
        let directions = directions.filter { direction in
            !names.contains { call.lapsed.contains(.replication(direction, database: $0)) }
        }
        for direction in directions { replications.stop(direction, of: name, &context) }
        guard !call.cancels, !directions.isEmpty else { return answer(call, with: .ok, &context) }
        let replicators = try directions.map { direction throws(CallError) in
            try Replicator(name, direction, isContinuous: call.isContinuous, tag: call.tag, options)
        }
        replications.start(replicators, for: call)
    }

    /// Returns whether that has led to more calls, or may have.
    mutating func advanceReplications(_ context: inout Context) -> Bool {
        if loginRepeat == .due, replications.nextAttempt <= context.now, let login = durable.login.call {
            loginRepeat = .underWay
            pendingCalls.append(login)
            return true
        }
        if loginRepeat != .underWay {
            let hasNewUser = pool.hasNewUser
            (pool.hasNewUser, loginRepeat) = (false, loginRepeat == .failed ? .due : loginRepeat)
            replications.advance(
                in: &durable.databases, pool.jar, isOnline: isOnline, startsOver: hasNewUser,
                sendingAtMost: options.connectionLimit.map { $0 - pool.busyCount }, &context)
        }
        guard let (call, error) = replications.nextEnding(&context) else { return false }
        if let error { fail(call, with: error, &context) } else { answer(call, with: .ok, &context) }
        return true
    }
}
