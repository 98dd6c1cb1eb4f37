import SquallCore
import SquallKit
import SquallRunner
import Testing

struct ResourceTests {
    @Test func memoryIsTheTightestLimitWithSwap() {
        var files = [
            "/proc/meminfo": "MemTotal:        8388608 kB\nSwapTotal:       1048576 kB\n",
            "/proc/self/cgroup": "0::/slurm/job 7\n", "/sys/fs/cgroup/slurm/job 7/memory.max": "max\n",
        ]
        #expect(Memory { files[$0] }.available == .mebibytes(9 << 10))
        files["/sys/fs/cgroup/slurm/memory.max"] = "2147483648\n"
        #expect(Memory { files[$0] }.available == .mebibytes(3 << 10))
    }

    @Test(arguments: ["../x", "a/../../x", "/tmp/x"]) func nothingIsClaimedOutsideTheFolder(file: String) {
        let error = #expect(throws: FileError.self) { try OutputFolder("/nowhere/out", claiming: [file]) }
        #expect(error?.description == "cannot write '\(file)': it lies outside '/nowhere/out'")
    }
}
