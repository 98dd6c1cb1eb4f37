import Glibc
import SquallCore
import SquallRunner

/// The file that this process runs.
package enum Executable {
    package static let link: String = "/proc/self/exe"

    /// Of its content, and so the same for copies on other machines.
    package static func build() throws(FileError) -> String { try Disk.fingerprint(ofFile: link).hex }

    /// Changes with each build, unlike the version. Work that an earlier build left is not taken up.
    package static var stamp: String {
        var status = stat()
        stat(link, &status)
        return "\(status.st_size)-\(status.st_mtim.tv_sec)"
    }
}
