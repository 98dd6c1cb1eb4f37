import SquallCommands
import SquallKit

Squall.main(protocols: Squall.protocols)
