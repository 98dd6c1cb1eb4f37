import SquallCore
import SquallParts
import SquallWire

/// What a phone knows of its licence. Times are since 1970.
struct License {
    var isChecked: Bool
    var expiry: Interval?
    var lastUsed: Interval = .zero

    /// Why it has to be checked before the phone can start, if so.
    func flaw(at time: Interval) -> SDKError? {
        guard isChecked else { return .internetConnectionRequired }
        guard time + .seconds(60) >= lastUsed else { return .inconsistentDeviceTime }
        guard let expiry, time >= expiry else { return nil }
        return .expiredLicense
    }
}

/// A request to the licence server. A class, to take no room in the many phones that make none.
final class LicenseCheck {
    /// What the start fails with if no answer comes.
    let flaw: SDKError
    var client: HTTPClient<Void>

    init(flaw: SDKError, client: HTTPClient<Void>) { (self.flaw, self.client) = (flaw, client) }
}

extension Phone {
    /// Returns false if there is nobody to ask.
    mutating func beginLicenseCheck(for flaw: SDKError, _ context: inout Context) -> Bool {
        guard let server = options.licenseServer else { return false }
        var client = HTTPClient<Void>(server: Endpoint(server), timeout: options.connectTimeout, keepAlive: .zero)
        let body: JSON = ["api_key": .string(options.apiKey), "bundle_id": .string(options.bundleID)]
        let request = HTTPRequest("POST", LicenseServer.path, headers: client.headers(context), body: body.encoded())
        client.send(request, for: (), summary: MessageSummary(LicenseServer.Message.license), &context)
        licenseCheck = LicenseCheck(flaw: flaw, client: client)
        log("checking the licence", &context)
        return true
    }

    /// Nil while the check goes on.
    mutating func continueLicenseCheck(with input: Input, _ context: inout Context) -> Result<Void, SDKError>? {
        guard let check = licenseCheck, let result = check.client.handle(input, &context).first?.result else {
            return nil
        }
        check.client.close(&context)
        licenseCheck = nil
        guard let response = try? result.get() else { return .failure(check.flaw) }
        guard response.isSuccess else { return .failure(response.status == 403 ? .invalidApiKey : .licenseError) }
        guard let answer = try? JSON(parsing: response.body), let now = answer["time"]?.integer,
            let end = answer["expires"]?.integer,
            (0..<1 << 33).contains(now), (0..<1 << 33).contains(end)
        else { return .failure(.sessionError) }
        guard abs(now - context.unixTime.wholeSeconds) <= 3600 else { return .failure(.inconsistentDeviceTime) }
        license = License(isChecked: true, expiry: .seconds(end))
        return license.flaw(at: context.unixTime).map(Result.failure) ?? .success(())
    }

    /// The SDK's properties.
    func reportStatus(_ context: inout Context) {
        func whileStarted(_ value: JSON?) -> JSON { state == .started ? value ?? .null : .null }
        let status: JSON = [
            "is_initialized": .bool(true), "is_started": .bool(state == .started),
            "current_user_id": whileStarted(.string(session.user.text)),
            "connected_peers": whileStarted(.array(peers.compactMap { $0.user.map { .string($0.text) } })),
            "license_expiration_date": whileStarted(license.expiry.map { JSON($0.wholeSeconds) }),
            "stored": JSON(session.store.items.count),
        ]
        context.emit(Event(EventType.reply.kind, data: status.encoded()))
    }
}

extension Result {
    var error: Failure? { if case .failure(let error) = self { error } else { nil } }
}
