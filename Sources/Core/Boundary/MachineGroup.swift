/// The machines of one group of nodes, side by side in memory, behind closures that hide their type.
///
/// The closures are formed where the type is known, so each call is specialised.
@usableFromInline package struct MachineGroup {
    @usableFromInline package let handle: (_ member: Int, Input, inout Context) -> Void
    @usableFromInline package let handleRadio: (_ member: Int, RadioInput, inout Context) -> Void
    @usableFromInline package let fireTimer: (_ member: Int, _ timer: UInt8, inout Context) -> Void
    @usableFromInline package let perform: (_ member: Int, _ action: Int, Settings, inout Context) -> Void
    /// Forgets all but the machine's durable state.
    @usableFromInline package let wipe: (_ member: Int) -> Void
    @usableFromInline package let timerCount: Int
    @usableFromInline let storage: AnyObject
    @usableFromInline let memory: MemoryRegion

    @inlinable @inline(__always)
    package init<M: Machine>(count: Int, actions: [Action<M.Command>], make: @escaping (_ member: Int) -> M) {
        let storage = MachineStorage(count: count, make: make)
        // The closures hold the pointer, since a class property would be checked for exclusivity on each call.
        let machines = storage.machines
        self.storage = storage
        memory = MemoryRegion(storage.start)
        timerCount = M.Timer.allCases.count
        handle = { member, input, context in machines[member].handle(input, &context) }
        handleRadio = { member, input, context in machines[member].handle(radio: input, &context) }
        fireTimer = { member, number, context in
            if let timer = M.Timer(rawValue: number) { machines[member].timerFired(timer, &context) }
        }
        // A step mostly gives the same arguments to one member after another, so they are read once.
        var last: (action: Int, arguments: Settings, command: M.Command)?
        perform = { member, action, arguments, context in
            if last?.action != action || last?.arguments.isSame(as: arguments) != true {
                last = (action, arguments, actions[action].command(arguments))
            }
            if let command = last?.command { machines[member].perform(command, &context) }
        }
        wipe = { member in
            let durable = machines[member].durable
            machines[member] = make(member)
            machines[member].durable = durable
        }
    }

    /// Mutating and out of line only so that the closure is called where it lies, which counts no reference.
    @inline(never) package mutating func give(
        _ bytes: Bytes, on stream: StreamID, to member: Int, _ context: inout Context
    ) {
        handle(member, .received(stream, bytes), &context)
    }

    /// Nil if its machines are of another type.
    package func machine<M: Machine>(_ member: Int) -> M? { (storage as? MachineStorage<M>)?.machines[member] }

    /// The machine's first so many bytes.
    @inlinable package mutating func prefetch(_ member: Int, size: Int = 64) { memory.prefetch(member, size: size) }
}

@usableFromInline final class MachineStorage<M> {
    @usableFromInline let start: UnsafeMutablePointer<M>
    @usableFromInline let machines: UnsafeMutableBufferPointer<M>

    @inlinable init(count: Int, make: (Int) -> M) {
        start = .allocateTable(capacity: count)
        machines = UnsafeMutableBufferPointer(start: start, count: count)
        for member in 0..<count { machines.initializeElement(at: member, to: make(member)) }
    }

    @inlinable deinit { machines.deinitialize().deallocate() }
}
