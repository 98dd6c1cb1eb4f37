// Core's own interface is written in `Bytes`, `Interval` and the like, so whoever imports it needs those too.
@_exported import SquallSupport
