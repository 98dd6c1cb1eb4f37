import CResources
import Glibc
import SquallCore
import SquallRunner

/// `squall wireshark`
enum WiresharkCommand {
    private static let dir: Option = Option(
        name: "--dir", value: "DIR", help: "Install to DIR/plugins and DIR/profiles, not to your own Wireshark")

    static let command: Command = Command(
        name: "wireshark", summary: "Install the dissectors, and a profile of columns and colours", operands: "",
        note: "It replaces the dissectors, and keeps the files of a profile that is there already.",
        completion: .nothing, options: [dir]
    ) { arguments, _ in
        if let path = arguments.paths.first {
            throw UsageError("wireshark takes no '\(path)'; name a folder with --dir")
        }
        let chosen = arguments.all(dir).last
        guard chosen != "" else { throw UsageError("--dir needs a folder") }
        let (plugins, settings) =
            try chosen.map { (FilePath($0).appending("plugins"), FilePath($0)) } ?? personalFolders()
        let (plugin, profile) = (plugins.appending("squall"), settings.appending("profiles/Squall"))

        let files = (0...).lazy.map(squall_wireshark_file).prefix { $0 != nil }.compactMap { $0?.pointee }
        var kept: [String] = []
        for file in files {
            let (name, contents) = (
                String(cString: file.name), Bytes(Array(UnsafeBufferPointer(start: file.bytes, count: file.count)))
            )
            // Wireshark saves the user's changes in the profile.
            if file.isOfProfile, Disk.exists(profile.appending(name).text) {
                kept.append(name)
            } else {
                let place = file.isOfProfile ? profile : plugin
                try OutputFolder(place.text, claiming: [], replacingEdited: true).write(contents, to: name)
            }
        }
        let setting = chosen.map { "WIRESHARK_CONFIG_DIR=\($0.shellQuoted) " } ?? ""
        Terminal.output.write(
            [
                "Dissectors: \(plugin.text)",
                "Profile: \(profile.text)" + (kept.isEmpty ? "" : " (kept its \(kept.joined(separator: " and ")))"),
                "Open a capture with: \(setting)wireshark -C Squall FILE",
            ].map(\.printable))
        return .passed
    }

    /// As Wireshark finds them.
    private static func personalFolders() throws(UsageError) -> (plugins: FilePath, settings: FilePath) {
        func variable(_ name: String) -> FilePath? {
            getenv(name).flatMap { $0.pointee == 0 ? nil : FilePath(String(cString: $0)) }
        }
        guard let home = variable("HOME") else { throw UsageError("HOME is not set; name a folder with --dir") }
        let usual = (variable("XDG_CONFIG_HOME") ?? home.appending(".config")).appending("wireshark")
        let settings =
            variable("WIRESHARK_CONFIG_DIR") ?? [usual, home.appending(".wireshark")].first { Disk.isFolder($0.text) }
            ?? usual
        return (home.appending(".local/lib/wireshark/plugins"), settings)
    }
}
