import SquallCodecs
import SquallCore
import SquallWeb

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

    /// Takes the server's answer, and returns why the phone still cannot start, if so.
    mutating func renew(from response: HTTPResponse, at time: Interval) -> SDKError? {
        guard response.isSuccess else { return response.status == 403 ? .invalidApiKey : .licenseError }
        guard let answer = try? JSON(parsing: response.body), let now = answer["time"]?.integer,
            let end = answer["expires"]?.integer, (0..<1 << 33).contains(now), (0..<1 << 33).contains(end)
        else { return .sessionError }
        guard abs(now - time.wholeSeconds) <= 3600 else { return .inconsistentDeviceTime }
        self = License(isChecked: true, expiry: .seconds(end))
        return flaw(at: time)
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
        let request = HTTPRequest(
            "POST", LicenseServer.path, headers: client.pipeline.headers(context), body: body.encoded())
        client.send(request, for: (), summary: MessageSummary(LicenseServer.Message.license), &context)
        licenseCheck = LicenseCheck(flaw: flaw, client: client)
        log("checking the licence", &context)
        return true
    }

    mutating func continueLicenseCheck(with input: Input, _ context: inout Context) {
        guard let check = licenseCheck, let result = check.client.handle(input, &context).first?.result else { return }
        check.client.close(&context)
        licenseCheck = nil
        guard let response = try? result.get() else { return finishStarting(unless: check.flaw, &context) }
        finishStarting(unless: license.renew(from: response, at: context.unixTime), &context)
    }

    /// The SDK's properties.
    func reportStatus(_ context: inout Context) {
        func whileStarted(_ value: JSON?) -> JSON { state == .started ? value ?? .null : .null }
        let status: JSON = [
            "is_initialized": .bool(true), "is_started": .bool(state == .started),
            "current_user_id": whileStarted(.string(session.user.text)),
            "connected_peers": whileStarted(.array(peers.compactMap { $0.user.map { .string($0.text) } })),
            "license_expiration_date": whileStarted(license.expiry.map { JSON($0.wholeSeconds) }),
            "stored": JSON(session.store.count),
        ]
        context.emit(Event(EventType.reply.kind, data: status.encoded()))
    }
}
