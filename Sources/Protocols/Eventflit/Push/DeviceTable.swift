import SquallCodecs
import SquallCore
import SquallWeb

/// The devices that a gateway knows, and which of them have each interest. A device's client id is its index.
struct DeviceTable {
    struct Device {
        fileprivate(set) var interests: Set<Bytes> = []
        /// Kept until the device has asked for what follows them.
        var notifications: [JSON] = []
        /// The number of the last of them, counting from 1.
        var last: Int = 0
    }

    var devices: [Device] = []
    private var indicesByToken: [Bytes: Int] = [:]
    private var followers: [Bytes: Set<Int>] = [:]

    func index(of token: Bytes) -> Int? { indicesByToken[token] }

    /// In order, and each once.
    func indices(followingAnyOf interests: [Bytes]) -> [Int] {
        Set(interests.distinct.compactMap { followers[$0] }.joined()).sorted()
    }

    mutating func add(token: Bytes) {
        indicesByToken[token] = devices.count
        devices.append(Device())
    }

    mutating func follow(_ interest: Bytes, by index: Int) {
        devices[index].interests.insert(interest)
        followers[interest, default: []].insert(index)
    }

    mutating func drop(_ interest: Bytes, by index: Int) {
        devices[index].interests.remove(interest)
        followers[interest]?.remove(index)
        if followers[interest]?.isEmpty == true { followers[interest] = nil }
    }
}
