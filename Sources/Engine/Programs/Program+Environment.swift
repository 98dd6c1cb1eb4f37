import Glibc
import SquallCore
import SquallModel

extension Program {
    private var searchPath: String {
        environment["PATH"] ?? getenv("PATH").map { String(cString: $0) } ?? "/usr/local/bin:/usr/bin:/bin"
    }

    /// The file that its command names, found as a shell would find it.
    package func executable() throws(LaunchFailure) -> String {
        let name = command[0]
        let places = name.contains("/") ? [name] : searchPath.split(separator: ":").map { "\($0)/\(name)" }
        let files = places.map { $0.hasPrefix("/") ? $0 : "\(folder)/\($0)" }.filter { path in
            var status = stat()
            return stat(path, &status) == 0 && status.kind == S_IFREG
        }
        if let file = files.first(where: { access($0, X_OK) == 0 }) { return file }
        if let file = files.first {
            throw LaunchFailure(description: "'\(file)' is not executable; name its interpreter first, or use chmod +x")
        }
        let advice = name.contains(" ") ? "; no shell runs, so write each argument as an item of a list" : ""
        let place = name.hasPrefix("/") ? "" : name.contains("/") ? " in '\(folder)'" : " on the PATH"
        throw LaunchFailure(description: "there is no command '\(name)'\(place)\(advice)")
    }

    /// As `NAME=VALUE`. Squall's own would make a run depend on the shell that it was started from.
    func variables(home: String) -> [String] {
        let fixed = [
            "PATH": searchPath, "HOME": home + "/home", "TMPDIR": home + "/tmp", "TZ": "UTC", "LANG": "C.UTF-8",
            // Python would hold its output back, and leave compiled files that make the next run differ.
            "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1",
        ]
        return fixed.merging(environment) { _, own in own }.map { "\($0)=\($1)" }.sorted()
    }
}
