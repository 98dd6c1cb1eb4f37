import Glibc
import SquallCore
import SquallKit
import SquallWire

/// The file that this process runs.
enum Executable {
    static let link: String = "/proc/self/exe"

    /// Of its content, and so the same for copies on other machines.
    static func build() throws(FileError) -> String {
        Crypto.sha256(Bytes(try Disk.read(link, limit: .mebibytes(2047)))).slice(0..<8).hex.text
    }

    /// Changes with each build, unlike the version. Work that an earlier build left is not taken up.
    static var stamp: String {
        var status = stat()
        stat(link, &status)
        return "\(status.st_size)-\(status.st_mtim.tv_sec)"
    }
}
