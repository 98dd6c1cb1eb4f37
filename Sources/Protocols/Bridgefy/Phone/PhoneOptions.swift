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
    private static let licensed: Key<Bool> = Key(
        "licensed", .flag, default: true,
        "Whether the phone's licence has been checked before. If not, its first start needs the Internet")
    private static let licenseServer: Key<NodeID?> = Key(
        "license_server", .node(usually: LicenseServer.name),
        "The node that checks the licence, over the phone's link; the "
            + "first by default. With no such node the phone has no Internet"
    ).only(checksLicense)
    /// A phone whose clock has gone back checks it again.
    private static let checksLicense: Condition = .with(licensed, false).or(.withStep(FaultKind.skew.rawValue))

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
    /// Nil if it floods.
    let makePolicy: (() -> any RoutingPolicy)?
    let floods: Bool
    private let limitOptions: LimitOptions
    private let hasDefects: Bool
    private let defects: [PhoneDefect]

    /// `routings` are the choices of the option `routing`.
    init(_ read: inout OptionReader, routings: [Routing]) {
        let (settings, chosen) = (read.settings, Routing.name(in: read.settings))
        makePolicy = routings.first { $0.name == chosen }.map { routing in { routing.make(settings) } }
        floods = makePolicy == nil
        limitOptions = LimitOptions(&read)
        storeSize = read(
            "store", .count(atLeast: 1), default: 1000,
            "The most messages that the phone carries. The oldest is removed first")
        sizeLimit = read(
            "max_message_size", .size(limit: .mebibytes(64)), default: .kibibytes(2),
            "The most data in one message. The default is that of the "
                + "vendor's older SDKs, since the present limit is unpublished")
        userID = read(Self.userID)
        apiKey = read(
            "api_key", .text, default: "app-key", "The application's key. Only phones with the same key link"
        ) { $0.secret }
        bundleID = read("bundle_id", .text, default: "app", "The application that the licence is for")
        isLicensed = read(Self.licensed)
        licenseServer = read(Self.licenseServer)
        connectTimeout = read(CommonOptions.connectTimeout) { key in
            key.only(Self.checksLicense)
                .only(Condition("with a license_server") { $0.settings[Self.licenseServer] != nil })
        }
        let permission: Permission = read(
            "bluetooth", default: .granted,
            "Whether the system lets the phone use Bluetooth. It can start only with granted")
        isVerbose = read("verbose_logging", .flag, default: false, "Whether the phone emits log events")
        obstacle = apiKey.isEmpty ? .invalidApiKey : bundleID.isEmpty ? .missingBundleID : permission.refusal
        service = Crypto.md5(apiKey)
        defects = PhoneDefect.chosen(in: read.settings)
        hasDefects = !defects.isEmpty
    }

    static func fields(routings: [Routing]) -> [Field] {
        OptionReader.fields { _ = PhoneOptions(&$0, routings: routings) } + Routing.fields(choosingAmong: routings)
    }

    var profile: Profile { limitOptions.profile }

    func limits(of profile: Profile) -> Limits {
        var limits = limitOptions.limits(of: profile)
        if has(.ignorePropagation) { limits.propagation = .max }
        return limits
    }

    func has(_ defect: PhoneDefect) -> Bool { hasDefects && defects.contains(defect) }
}
