import SquallCodecs
import SquallCore

/// A phone's options. A class, so that a group shares them.
final class PhoneOptions {
    /// What the system says when the SDK asks for Bluetooth.
    private enum Permission: String, CaseIterable, SettingValue {
        case granted
        case notGranted = "not_granted"
        case restricted, unsupported, unknown, simulator

        var refusal: SDKError? {
            switch self {
            case .granted: nil
            case .notGranted: .bleUsageNotGranted
            case .restricted: .bleUsageRestricted
            case .unsupported: .bleUnsupported
            case .unknown: .bleUnknownError
            case .simulator: .simulatorIsNotSupported
            }
        }
    }

    static let userID: Key<Bytes?> = Key(
        "user_id", .text, "A UUID, or a name of up to 15 ASCII characters; made up by default")
    private static let store: Key<Int> = Key(
        "store", .count(atLeast: 1), default: 1000,
        "The most messages that the phone carries. The oldest is removed first")
    private static let sizeLimit: Key<ByteCount> = Key(
        "max_message_size", .size(limit: .mebibytes(64)), default: .kibibytes(2),
        "The most data in one message. The default is that of the "
            + "vendor's older SDKs, since the present limit is unpublished")
    private static let apiKey: Key<Bytes> = Key(
        "api_key", .text, default: "app-key", "The application's key. Only phones with the same key link"
    ).secret
    private static let bundleID: Key<Bytes> = Key(
        "bundle_id", .text, default: "app", "The application that the licence is for")
    private static let licensed: Key<Bool> = Key(
        "licensed", .flag, default: true,
        "Whether the phone's licence has been checked before. If not, its first start needs the Internet")
    private static let licenseServer: Key<NodeID?> = Key(
        "license_server", .node(usually: LicenseServer.name),
        "The node that checks the licence, over the phone's link; the "
            + "first by default. With no such node the phone has no Internet"
    ).only(checksLicense)
    private static let connectTimeout: Key<Interval> = CommonOptions.connectTimeout.only(checksLicense)
        .only(Condition("with a license_server") { $0.settings[licenseServer] != nil })
    /// A phone whose clock has gone back checks it again.
    private static let checksLicense: Condition = .with(licensed, false).or(.withStep(FaultKind.skew.rawValue))
    private static let permission: Key<Permission> = Key(
        "bluetooth", default: .granted,
        "Whether the system lets the phone use Bluetooth. It can start only with granted")
    private static let verbose: Key<Bool> = Key(
        "verbose_logging", .flag, default: false, "Whether the phone emits log events")

    static let fields: [Field] =
        Limits.fields + [
            store.field, sizeLimit.field, userID.field, apiKey.field, bundleID.field, licensed.field,
            licenseServer.field,
            connectTimeout.field, permission.field, verbose.field,
        ]

    let profile: Profile
    let userID: Bytes?
    let storeSize: Int
    let sizeLimit: ByteCount
    let apiKey: Bytes
    let bundleID: Bytes
    let isLicensed: Bool
    let licenseServer: NodeID?
    let connectTimeout: Interval
    let isVerbose: Bool
    /// Why it can never start, if so.
    let obstacle: SDKError?
    /// The UUID that its radio advertises.
    let service: Bytes
    private let usualLimits: Limits
    private let settings: Settings
    private let defects: [PhoneDefect]

    init(_ settings: Settings) {
        (profile, userID, isVerbose) = (settings[Limits.profile], settings[Self.userID], settings[Self.verbose])
        (storeSize, sizeLimit) = (settings[Self.store], settings[Self.sizeLimit])
        (apiKey, bundleID, isLicensed) = (settings[Self.apiKey], settings[Self.bundleID], settings[Self.licensed])
        (licenseServer, connectTimeout) = (settings[Self.licenseServer], settings[CommonOptions.connectTimeout])
        obstacle =
            apiKey.isEmpty ? .invalidApiKey : bundleID.isEmpty ? .missingBundleID : settings[Self.permission].refusal
        service = Crypto.md5(apiKey)
        (self.settings, usualLimits, defects) = (settings, Limits(profile, settings), PhoneDefect.chosen(in: settings))
    }

    func limits(of profile: Profile) -> Limits { profile == self.profile ? usualLimits : Limits(profile, settings) }

    @inline(__always) func has(_ defect: PhoneDefect) -> Bool { !defects.isEmpty && defects.contains(defect) }
}
