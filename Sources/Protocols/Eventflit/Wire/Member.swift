import SquallCore
import SquallWire

/// A user on a presence channel, as in `channel_data` and `member_added`.
struct Member {
    /// An id may be a string or a number, and is compared by its text.
    private(set) var id: Bytes = Bytes()
    /// JSON text, or empty.
    private(set) var info: Bytes = Bytes()

    init?(parsing text: Bytes) {
        do {
            try JSONMembers.forEach(in: text) { key, value in
                if key.equals("user_id", in: text), value.kind == .string || value.kind == .number {
                    id = value.text(in: text)
                } else if key.equals("user_info", in: text) {
                    info = text.slice(value.range)
                }
            }
        } catch {
            return nil
        }
        guard !id.isEmpty else { return nil }
    }
}
