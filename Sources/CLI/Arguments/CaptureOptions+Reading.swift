import Glibc
import SquallCore
import SquallModel
import SquallRunner

/// The options of `run` and `serve` that ask for captures.
extension CaptureOptions {
    static let pipeOption: Option = Option(
        name: "--pcap-to", value: "-", help: "Stream pcapng to standard output, as for wireshark -k -i -")
    private static let pcapOption: Option = Option(
        name: "--pcap", help: "Capture every packet to DIR/SCENARIO/capture.pcap and radio.pcap")
    private static let pcapngOption: Option = Option(
        name: "--pcapng", help: "Capture to DIR/SCENARIO/capture.pcapng, with names and comments")
    private static let nodeOption: Option = Option(
        name: "--pcap-at", value: "NODE", help: "Capture only what this node sends and receives")
    private static let filterOption: Option = Option(
        name: "--filter", value: "BPF", help: "Capture only what passes this filter, as in tcpdump")
    private static let lengthOption: Option = Option(
        name: "--snaplen", value: "N", help: "Capture only the first N bytes of each packet")

    static let options: [Option] = [pcapOption, pcapngOption, pipeOption, nodeOption, filterOption, lengthOption]

    /// The capture's own descriptor for standard output. All else that would go there goes to standard error from then on.
    private static let standardOutput: Int32 = {
        let descriptor = dup(STDOUT_FILENO)
        dup2(STDERR_FILENO, STDOUT_FILENO)
        return descriptor
    }()

    /// An option that narrows a capture asks for pcap, unless another form is asked for.
    init(_ arguments: Arguments, for plan: Plan, file: String) throws(UsageError) {
        self.init()
        if let name = arguments.all(Self.nodeOption).last {
            node = try plan.node(named: name, for: Self.nodeOption, file: file)
        }
        (filter, snapLength) = (
            arguments.all(Self.filterOption).last, try arguments.count(Self.lengthOption).map { min($0, 65_535) }
        )
        if let flaw { throw UsageError("--filter is no BPF expression: \(flaw)") }
        if try arguments.value(Self.pipeOption, "-, for standard output", { $0 == "-" ? true : nil }) != nil {
            guard isatty(Self.standardOutput) == 0 else {
                throw UsageError("--pcap-to - writes binary data; pipe it, as into wireshark -k -i -")
            }
            pipe = Self.standardOutput
        }
        asPcapng = arguments.has(Self.pcapngOption)
        asPcap =
            arguments.has(Self.pcapOption) || !asPcapng && pipe == nil && Self.options.contains(where: arguments.has)
    }
}
