-- Declares a protocol's fields, and shows its messages in the tree and in the Info column.

local Text = require "squall_text"

local Protocol = {}
Protocol.__index = Protocol

local Message = {}
Message.__index = Message

local FIELD_KINDS = { text = ProtoField.string, number = ProtoField.uint64, flag = ProtoField.bool,
    bytes = ProtoField.bytes, frame = ProtoField.framenum, seconds = ProtoField.double }

local COMMON_FIELDS = {
    { "type", "text", "Type" },
    { "method", "text", "HTTP method", "%s" },
    { "status", "number", "HTTP status", "%s" },
    { "request_in", "frame", "Request in frame", nil, frametype.REQUEST },
    { "reply_in", "frame", "Reply in frame", nil, frametype.RESPONSE },
    { "reply_time", "seconds", "Seconds since the request" },
}

--- Each field is its name, its kind, its label and, if it belongs in the Info column, its format there.
function Protocol.new(title, fields)
    local name = title:lower()
    local self = setmetatable({ title = title, proto = Proto(name, title), fields = {}, order = {} }, Protocol)
    local declared = {}
    for _, list in ipairs { COMMON_FIELDS, fields } do
        for _, field in ipairs(list) do
            local key, kind, label, brief, direction = table.unpack(field, 1, 5)
            local handle = direction and ProtoField.framenum(name .. "." .. key, label, base.NONE, direction)
                or FIELD_KINDS[kind](name .. "." .. key, label)
            self.fields[key] = { handle = handle, kind = kind, brief = brief }
            self.order[#self.order + 1], declared[#declared + 1] = key, handle
        end
    end
    self.proto.fields = declared
    -- Neither is in the group "malformed": a peer that breaks the protocol is a finding, and the capture is sound.
    self.flaws = {
        truncated = ProtoExpert.new(name .. ".truncated", "The capture holds only part of this message",
            expert.group.UNDECODED, expert.severity.NOTE),
        invalid = ProtoExpert.new(name .. ".invalid", "This message is not of the protocol's form",
            expert.group.PROTOCOL, expert.severity.WARN),
    }
    self.proto.experts = { self.flaws.truncated, self.flaws.invalid }
    return self
end

--- Starts a message that takes up `range`. One without a `type` is a further part of another, and has a `heading`.
function Protocol:message(packet, range, type, heading)
    local message = setmetatable({
        protocol = self, packet = packet, range = range, item = packet.tree:add(self.proto, range),
        words = { heading or type },
    }, Message)
    packet.messages[#packet.messages + 1] = message
    return message:add("type", type)
end

--- What Wireshark takes for a field of each kind, and the word for it. Nothing for a value that the field cannot hold.
local CONVERSIONS = {
    text = function(value) return Text.valid(value), value end,
    flag = function(value) return value, value and "" or nil end,
    number = function(value)
        value = tonumber(value)
        if not value or value < 0 or value > 2 ^ 53 or value % 1 ~= 0 then return nil end
        return UInt64.new(value % 2 ^ 32, math.floor(value / 2 ^ 32)), Text.whole(value)
    end,
}

--- Does nothing for nil or an empty text. Without a `range`, the field stands for the whole message.
function Message:add(key, value, range)
    if value == nil or value == "" then return self end
    local field = self.protocol.fields[key]
    local converted, word = CONVERSIONS[field.kind](value)
    if converted == nil then return self end
    self.item:add(field.handle, range or self.range, converted)
    if field.brief and word then self.words[#self.words + 1] = field.brief:format(Text.brief(word)) end
    return self
end

--- Adds those entries of a table that name a field, in the order of their declaration.
function Message:add_all(values)
    for _, key in ipairs(self.protocol.order) do
        if key ~= "type" then self:add(key, values[key]) end
    end
    return self
end

--- Adds a JSON value, and points at it if it stands in the message's own `text`.
function Message:add_json(key, value)
    local is_own = self.text and value.source == self.text
    local range = is_own and self.range:range(value.first - 1, value.last - value.first + 1) or nil
    -- Part of some content is worth showing, whereas what the Info column has are names.
    if self.protocol.fields[key].brief then return self:add(key, value:name(), range) end
    return self:add(key, value:text(), range)
end

function Message:add_bytes(key, range) self.item:add(self.protocol.fields[key].handle, range) end

--- Adds an application's content, as bytes under `key` and as text under `key`_text.
function Message:add_content(key, range)
    self:add_bytes(key, range)
    return self:add(key .. "_text", range:raw(), range)
end

--- Marks a flaw. What the capture has cut short is not held against its sender.
function Message:judge(is_cut, is_sound)
    local name = is_cut and "truncated" or not is_sound and "invalid"
    if not name then return self end
    self.item:add_proto_expert_info(self.protocol.flaws[name])
    self.words[#self.words + 1] = "[" .. name .. "]"
    return self
end

function Message:summary() return table.concat(self.words, " ") end

--- Adds a field that comes from other frames.
function Message:add_link(key, value) self.item:add(self.protocol.fields[key].handle, value):set_generated() end

--- Marks a request. Keys are the asker's own, and that is the sender unless it is given.
function Message:asks(key, asker)
    local exchange = self.packet:open_exchange((asker or self.packet.sender) .. " " .. key)
    if exchange and exchange.reply then self:add_link("reply_in", exchange.reply) end
    return self
end

--- Marks a reply, or with `has_more` one part of it. The asker is the receiver unless it is given.
function Message:answers(key, asker, has_more)
    local exchange = self.packet:answer_exchange((asker or self.packet.receiver) .. " " .. key, has_more)
    if not exchange then return self end
    self:add_link("request_in", exchange.request)
    self:add_link("reply_time", math.floor((self.packet.time - exchange.time) * 1e9 + 0.5) / 1e9)
    return self
end

return Protocol
