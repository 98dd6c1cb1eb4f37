-- Hands each protocol its share of what Wireshark's HTTP, WebSocket and ATT dissectors find, on whatever port.
--
-- A protocol joins with any of these functions:
--
--   claim_request(request, connection)   the fields that a request and its reply share, if it is the protocol's.
--                                        With them go `type`, `reply` (the reply's type), and `socket` to claim the
--                                        WebSocket that follows
--   show_request(message, request, claim), show_response(message, response, claim)   add to those fields
--   claim_socket(text, connection)       whether a WebSocket message shows that its connection is the protocol's
--   show_socket(packet, tvb, text, is_cut, opcode)   with 1 for text, 2 for binary, and 0 for joined fragments
--   show_att(packet, range, is_cut)      for each value that is written or notified

-- Wireshark runs this file as a plugin too, and there must be one list of protocols.
if type(package.loaded.squall_traffic) == "table" then return package.loaded.squall_traffic end

local Capture = require "squall_capture"
local HTTP = require "squall_http"
local WebSocket = require "squall_websocket"

local Traffic = {}
package.loaded.squall_traffic = Traffic

local stream, sequence = Field.new("tcp.stream"), Field.new("tcp.seq_raw")
local http, websocket, opcode = Field.new("http"), Field.new("websocket"), Field.new("websocket.opcode")
local link, retransmit = Field.new("btle.access_address"), Field.new("btle.retransmit")
local att_opcode, att_value = Field.new("btatt.opcode"), Field.new("btatt.value")

local ATT_SENDERS = { [0x12] = "central", [0x52] = "central", [0x1b] = "peripheral", [0x1d] = "peripheral" }
local SUMMARIES_SHOWN = 8

local squall = Proto("squall", "Squall's dissectors")
local protocols, capture = {}, Capture.new()
--- The frame being read, from its first message to the postdissector.
local current

function Traffic.join(protocol)
    protocols[#protocols + 1] = protocol
    -- Files load in no promised order, and a claim must not depend on that.
    table.sort(protocols, function(a, b) return a.title < b.title end)
end

local function first_claim(question, ...)
    for _, protocol in ipairs(protocols) do
        local claim = protocol[question] and protocol[question](...)
        if claim then return protocol, claim end
    end
end

--- Nil for a segment that has been shown already: Wireshark dissects some retransmissions.
local function tcp_packet(pinfo, tree)
    if not current or current.number ~= pinfo.number then
        local id, number = stream(), sequence()
        if not (id and number) then return nil end
        local from, to = tostring(pinfo.src) .. ":" .. pinfo.src_port, tostring(pinfo.dst) .. ":" .. pinfo.dst_port
        current = capture:packet(pinfo, id.value, from, to)
        current.is_repeat = not current:is_first_with(current.sender .. " " .. number.value)
    end
    current.tree = tree
    return not current.is_repeat and current or nil
end

-- HTTP. Responses come in the order of their requests, so each connection has a queue of those.

local function show_request(packet, request)
    local connection = packet.connection
    local call = packet:once(function()
        local protocol, claim = first_claim("claim_request", request, connection)
        if request:is_upgrade() then
            connection.socket_path, connection.protocol = request.path, claim and claim.socket and protocol
        end
        connection.calls, connection.requests = connection.calls or {}, (connection.requests or 0) + 1
        local call = { protocol = protocol, claim = claim, key = "http " .. connection.requests }
        call.is_head = request.method == "HEAD"
        table.insert(connection.calls, call)
        return call
    end)
    local protocol = call and call.protocol
    if not protocol then return end
    local message = protocol:message(packet, request.range, call.claim.type)
    message:add("method", request.method):add_all(call.claim):asks(call.key)
    message:judge(request:read_body().is_cut, true)
    if protocol.show_request then protocol.show_request(message, request, call.claim) end
end

local function show_response(packet, response)
    if response.status < 200 and response.status ~= 101 then return end
    local call = packet:once(function() return table.remove(packet.connection.calls or {}, 1) end)
    local protocol = call and call.protocol
    if not protocol then return end
    local message = protocol:message(packet, response.range, call.claim.reply or call.claim.type .. "_reply")
    message:add("status", response.status):add_all(call.claim):answers(call.key)
    local is_bodiless = call.is_head or response.status == 101 or response.status == 204 or response.status == 304
    message:judge(response:read_body(is_bodiless).is_cut, true)
    if protocol.show_response then protocol.show_response(message, response, call.claim) end
end

local function read_http(pinfo, tree)
    for _, found in ipairs { http() } do
        local message = found.source and HTTP.read(found.source, found.offset)
        local packet = message and tcp_packet(pinfo, tree)
        if packet then (message.status and show_response or show_request)(packet, message) end
    end
end

-- WebSocket. Wireshark has unmasked, joined and inflated the message.

local function show_socket(pinfo, tree, tvb, code, is_cut)
    local packet = tvb:len() > 0 and tcp_packet(pinfo, tree)
    if not packet then return false end
    local connection, text = packet.connection, tvb:raw()
    local protocol = packet:once(function()
        connection.protocol = connection.protocol or first_claim("claim_socket", text, connection)
        return connection.protocol
    end)
    if protocol then protocol.show_socket(packet, tvb, text, is_cut, code) end
    return protocol ~= nil
end

squall:register_heuristic("ws", function(tvb, pinfo, tree)
    local opcodes = { opcode() }
    return show_socket(pinfo, tree, tvb, opcodes[#opcodes].value, tvb:len() < tvb:reported_len())
end)

local function read_cut_socket(pinfo, tree)
    if pinfo.caplen >= pinfo.len or current and current.number == pinfo.number then return end
    for _, found in ipairs { websocket() } do
        local tvb, code, is_cut = WebSocket.read(found.source, found.offset)
        if tvb then show_socket(pinfo, tree, tvb, code, is_cut) end
    end
end

-- Bluetooth LE.

--- Wireshark goes by the sequence bit alone, which misleads it where a capture leaves out idle events.
local function is_sent_again(packet, value)
    local connection, key = packet.connection, "last of " .. packet.from
    local is_same = connection[key] == value
    connection[key] = value
    return is_same and retransmit() ~= nil
end

local function read_att(pinfo, tree)
    local value = att_value()
    local address, operation = value and link(), value and att_opcode()
    local from = address and operation and value.len > 0 and ATT_SENDERS[operation.value]
    if not from then return end
    current = capture:packet(pinfo, "link " .. address.value, from, from == "central" and "peripheral" or "central")
    current.tree = tree
    if current:once(function() return is_sent_again(current, value.range:raw()) end) then return end
    for _, protocol in ipairs(protocols) do
        if protocol.show_att then protocol.show_att(current, value.range, pinfo.caplen < pinfo.len) end
    end
end

local function summarise(messages, columns)
    local summaries = {}
    for _, message in ipairs(messages) do
        local summary = message:summary()
        message.item:append_text(": " .. summary)
        if not message.is_quiet or #messages == 1 then summaries[#summaries + 1] = summary end
    end
    local more = #summaries > SUMMARIES_SHOWN and ("; and %d more"):format(#summaries - SUMMARIES_SHOWN) or ""
    columns.protocol:clear_fence()
    columns.protocol:set(messages[1].protocol.title)
    columns.info:clear_fence()
    columns.info:set(table.concat(summaries, "; ", 1, math.min(#summaries, SUMMARIES_SHOWN)) .. more)
end

--- A postdissector, since the HTTP dissector offers others only bodies, and only some of those.
function squall.dissector(_, pinfo, tree)
    read_cut_socket(pinfo, tree)
    read_http(pinfo, tree)
    read_att(pinfo, tree)
    local packet = current
    current = nil
    if packet and #packet.messages > 0 then summarise(packet.messages, pinfo.cols) end
    return 0
end

function squall.init() capture, current = Capture.new(), nil end

register_postdissector(squall)

return Traffic
