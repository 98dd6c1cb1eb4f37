-- The layouts of MigratoryData's frames and memos, which are Squall's own, and a reader for them.

local Text = require "squall_text"

local Wire = {}

-- A form reads one value at `at`, from no further than `last`. It gives that and the next place, or nothing.

local function number(text, at, last)
    local value = 0
    for index = at, math.min(at + 6, last) do
        local byte = text:byte(index)
        value = value + byte % 128 * 128 ^ (index - at)
        if byte < 128 then return math.floor(value), index + 1 end
    end
end

local function choice(...)
    local values = { ... }
    return function(text, at, last)
        local index, after = number(text, at, last)
        if index and index < #values then return values[index + 1], after end
    end
end

local flag = choice(false, true)

local function mark(text, at, last)
    local epoch, middle = number(text, at, last)
    local count, after = number(text, middle or last + 1, last)
    if count then return Text.whole(epoch) .. "." .. (count == 0 and "start" or Text.whole(count - 1)), after end
end

local function counted(text, at, last)
    local length, first = number(text, at, last)
    if length and first + length - 1 <= last then return text:sub(first, first + length - 1), first + length end
end

local function rest(text, at, last) return text:sub(at, last), last + 1 end

--- Field names and their forms alternate. `tail` is another layout, which follows.
local function layout(fields, tail)
    for _, item in ipairs(tail or {}) do fields[#fields + 1] = item end
    return fields
end

local quality = choice("standard", "guaranteed")
local PUBLICATION = { "publisher", number, "number", number, "subject", counted, "qos", quality, "retained", flag,
    "compressed", flag, "closure", counted, "reply_subject", counted, "content", rest }
local MESSAGE = layout({ "stamp", mark, "previous", mark, "position", mark }, PUBLICATION)
local ENTRY = layout({ "kind", choice("message", "receipt", "opening", "rupture"), "age", number }, MESSAGE)

--- In the order of their numbers, from 0.
Wire.FRAMES = {
    { "hello", { "version", number, "padded", flag, "token", counted, "external_token", counted } },
    { "welcome", { "verdict", choice("ok", "denied", "unavailable"), "reason", counted, "cluster", counted,
        "delivery", quality, "session", number, "keep_alive", number, "size_limit", number } },
    { "ping", {} },
    { "subscribe", { "request", number, "mode", choice("new", "resume", "lost"), "position", mark, "history", number,
        "subject", rest } },
    { "subscribed", { "request", number, "outcome", choice("new", "sync", "resync", "denied"), "position", mark,
        "head", mark, "subject", rest } },
    { "unsubscribe", { "subject", rest } },
    { "message", layout({ "kind", choice("SNAPSHOT", "UPDATE", "RECOVERED", "HISTORICAL") }, MESSAGE) },
    { "publish", PUBLICATION },
    { "publish_ack", { "number", number, "result", choice("OK", "FAILED", "DENY", "MESSAGE_SIZE_LIMIT_EXCEEDED"),
        "stamp", mark, "position", mark, "subject", rest } },
    { "token", { "token", rest } },
    { "token_status", { "token_status",
        choice("TOKEN_VALID", "TOKEN_UPDATED", "TOKEN_TO_EXPIRE", "TOKEN_EXPIRED", "TOKEN_INVALID") } },
    { "external_token", { "external_token", rest } },
}

local function of_group(fields) return layout({ "group", number, "epoch", number }, fields) end

Wire.MEMOS = {
    { "beat", { "count", number, "time", number, "echo", number } },
    { "claim", of_group { "stamp", mark } },
    { "grant", of_group { "stamp", mark, "intact", flag } },
    { "refuse", of_group { "count", number } },
    { "lead", of_group {} },
    { "follow", of_group { "stamp", mark } },
    { "transfer", of_group { "stamp", mark } },
    { "parcel", of_group(ENTRY) },
    { "forward", of_group(PUBLICATION) },
    { "propose", of_group(ENTRY) },
    { "hold", of_group { "stamp", mark } },
    { "commit", of_group { "stamp", mark } },
    { "resign", of_group { "count", number } },
    { "snapshot", of_group(ENTRY) },
    { "contact", { "change", choice("online", "offline", "clear", "add", "remove"), "external_token", counted,
        "subject", rest } },
}

--- Reads one of `kinds` from `first` to `last`, as far as it makes sense. Each of its `fields` is a name and where
--- that starts and ends, and `values` has them by name.
function Wire.read(kinds, text, first, last)
    local kind = first <= last and kinds[text:byte(first) + 1]
    local record, at = { type = kind and kind[1] or nil, fields = {}, values = {} }, first + 1
    if not kind then return record end
    for index = 1, #kind[2], 2 do
        local name, form = kind[2][index], kind[2][index + 1]
        local value, after = form(text, at, last)
        if not after then return record end
        record.fields[#record.fields + 1], record.values[name] = { name = name, first = at, last = after - 1 }, value
        at = after
    end
    record.is_sound = at == last + 1
    return record
end

--- The frames of a text, without its padding. Each also has its own `first` and `last`, and `is_short` if the text ends
--- before it does.
function Wire.frames(text)
    local frames, at = {}, text:find("[^\0]")
    while at do
        local length, first = number(text, at, #text)
        local last = length and first + length - 1 or math.huge
        local frame = Wire.read(Wire.FRAMES, text, first or #text + 1, math.min(last, #text))
        frame.first, frame.last, frame.is_short = at, math.min(last, #text), last > #text
        frames[#frames + 1], at = frame, text:find("[^\0]", frame.last + 1)
    end
    return frames
end

return Wire
