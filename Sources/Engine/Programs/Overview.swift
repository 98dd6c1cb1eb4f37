// SquallPrograms runs unmodified Linux programs as nodes, in virtual time.
//
// Start at `ProgramMachine`, which is what the simulator sees. Its `Guest` runs the program's threads one at a time under
// ptrace (Tracing/), and answers each system call that would wait, read a clock or leave the node (Calls/). `Relay` joins
// the program's sockets to simulated streams (Sockets/), and `Application` turns what it prints into events (Adapters/).
