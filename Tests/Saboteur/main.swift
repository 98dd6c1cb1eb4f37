import Glibc
import SquallCommands
import SquallCore
import SquallKit

/// A protocol with the faults that no rule can see, for the tests of `explore`. Each shows when a node is told that it is offline.
struct Saboteur: Machine {
    enum Sin: String, CaseIterable, SettingValue { case trap, hang, whim }

    static let sin = Key<Sin>("sin", default: .trap, "")

    let sin: Sin

    func handle(_ input: Input, _ context: inout Context) {
        guard case .reachability(false) = input else { return }
        switch sin {
        case .trap: fatalError("lost the network")
        case .hang: while getpid() > 0 {}
        case .whim: context.emitError(code: "whim", "process \(getpid())")
        }
    }
}

let role = Role("saboteur", options: [Saboteur.sin.field], actions: [Action<Never>]()) {
    Saboteur(sin: $0[Saboteur.sin])
}
Squall.main(protocols: [ProtocolDescription("sabotage", roles: [role])])
