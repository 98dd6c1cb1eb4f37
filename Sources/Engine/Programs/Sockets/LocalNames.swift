import Glibc

/// The names of Unix sockets that a node has bound. It may reach no others, since those would be real.
struct LocalNames {
    private enum Name: Hashable {
        case file(FileIdentity)
        case abstract([UInt8])
    }

    private var names: Set<Name> = []

    mutating func didBind(at address: Address, size: Int, for call: Call) throws(CallFailure) {
        if let name = try name(at: address, size: size, for: call) { names.insert(name) }
    }

    func requireOwn(at address: Address, size: Int, for call: Call) throws(CallFailure) {
        guard let name = try name(at: address, size: size, for: call) else { throw .error(ENOENT) }
        guard names.contains(name) else { throw .error(ECONNREFUSED) }
    }

    /// Nil if there is no such file.
    private func name(at address: Address, size: Int, for call: Call) throws(CallFailure) -> Name? {
        let start = MemoryLayout<sa_family_t>.size
        guard (start...MemoryLayout<sockaddr_un>.size).contains(size) else { throw .error(EINVAL) }
        let bytes = try call.memory.read(UInt8.self, count: size - start, at: address + Address(start))
        guard bytes.first != 0 else { return .abstract(bytes) }
        var status = stat()
        let path = call.thread.realPath(of: String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self))
        return stat(path, &status) == 0 ? .file(status.identity) : nil
    }
}
