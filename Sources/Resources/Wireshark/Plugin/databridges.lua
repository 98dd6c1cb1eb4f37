-- dataBridges: a login over HTTP, and then Socket.IO events over Engine.IO revision 3 or 4.

local JSON = require "squall_json"
local Protocol = require "squall_protocol"
local Traffic = require "squall_traffic"

local databridges = Protocol.new("dataBridges", {
    { "engine_io", "number", "Engine.IO revision", "EIO=%s" },
    { "library", "text", "Library", "%s" },
    { "session_key", "text", "Session key" },
    { "number", "number", "Type's number" },
    { "subject", "text", "Subject", "%s" },
    { "channel", "text", "Channel, server or session (fenceid)", "on %s" },
    { "handle", "text", "Handle (sid)", "handle=%s" },
    { "rsub", "text", "Reply id or error code (rsub)", "rsub=%s" },
    { "last", "flag", "Last part (rspend)", "last%s" },
    { "tracked", "flag", "Tracked (rtrack)" },
    { "time", "number", "Milliseconds since 1970 (t1)" },
    { "latency", "number", "Latency" },
    { "source", "text", "Source (sourceid)" },
    { "source_info", "text", "Source's details (sourceip)" },
    { "sequence", "text", "Sequence (oqueumonitorid)" },
    { "data", "text", "Data" },
    { "envelope_in", "frame", "Envelope in frame" },
    { "payload", "bytes", "Payload" },
    { "payload_text", "text", "Payload as text", "%s" },
})

local TYPES = {
    [0] = "system", [11] = "subscribe", [12] = "connect", [13] = "leave", [16] = "publish", [17] = "joined",
    [18] = "left", [44] = "cf_call", [46] = "cf_response", [48] = "cf_tracker", [49] = "cf_timeout", [50] = "cf_queue",
    [51] = "register", [52] = "unregister", [53] = "rpc_connect", [54] = "rpc_call", [55] = "query",
    [56] = "rpc_response", [58] = "rpc_tracker", [59] = "rpc_timeout", [60] = "rpc_queue", [99] = "latency",
    [111] = "server_subscribe", [113] = "server_leave", [116] = "server_publish", [117] = "sendmsg",
}
--- The packets of Engine.IO, and those of Socket.IO that are no events.
local PACKETS = {
    ["0"] = "open", ["1"] = "close", ["2"] = "ping", ["3"] = "pong", ["5"] = "upgrade", ["6"] = "noop",
    ["40"] = "socket_connect", ["41"] = "socket_disconnect", ["43"] = "socket_ack", ["44"] = "socket_error",
}
--- An envelope's fields, and where each stands after the event's name.
local POSITIONS = {
    { "number", 1 }, { "subject", 2 }, { "channel", 6 }, { "handle", 4 }, { "rsub", 3 }, { "last", 7 },
    { "tracked", 8 }, { "time", 10 }, { "latency", 11 }, { "source", 13 }, { "source_info", 14 }, { "sequence", 16 },
}
local ARGUMENTS = 16
local BOOLEANS = { ["true"] = true, ["false"] = false }

--- The router answers these with the same type and handle, and with the result as the subject.
local ACKNOWLEDGED = { subscribe = true, connect = true, leave = true, server_subscribe = true, server_leave = true,
    register = true, unregister = true, rpc_connect = true }
local CALLS = { rpc_call = "rpc", query = "rpc", cf_call = "cf" }
local RESPONSES = { rpc_response = "rpc", cf_response = "cf" }

local function link(message, type, values)
    local handle = " handle " .. (values.handle or "")
    if ACKNOWLEDGED[type] then
        if values.subject then message:answers(type .. handle) else message:asks(type .. handle) end
    elseif CALLS[type] then
        -- A caller knows its call by its handle, and a callee by the reply id that the router gives it.
        message:asks(CALLS[type] .. (values.rsub and " reply " .. values.rsub or handle))
    elseif RESPONSES[type] then
        message:answers(RESPONSES[type] .. (values.subject and " reply " .. values.subject or handle), nil,
            not values.last)
    elseif type == "system" and values.subject == "rttping" then
        message:asks("rtt " .. (values.time or ""))
    elseif type == "system" and values.subject == "rttpong" then
        message:answers("rtt " .. (values.time or ""))
    end
end

local function show_event(packet, tvb, text)
    local event = JSON.read(text, text:find("[", 1, true) or #text + 1)
    local arguments = event:elements()
    local name = table.remove(arguments, 1)
    local type = name and name:text() == "db" and arguments[1] and TYPES[tonumber(arguments[1]:name() or "")]
    if not type then return databridges:message(packet, tvb(), nil, "event"):add("data", text) end

    local message, values = databridges:message(packet, tvb(), type), {}
    message.text = text
    for _, position in ipairs(POSITIONS) do
        local key, argument = position[1], arguments[position[2]]
        local value = argument and argument:name()
        if value and (key == "last" or key == "tracked") then
            values[key] = BOOLEANS[value]
            message:add(key, values[key])
        elseif value and value ~= "" then
            values[key] = value
            message:add_json(key, argument)
        end
    end
    link(message, type, values)
    return message, #arguments == ARGUMENTS and not event.cut
end

--- Returns the message, and whether it is sound.
local function show_packet(packet, tvb, text)
    if text:find("^4[25]") then return show_event(packet, tvb, text) end
    local code = text:match("^4?%d")
    local message = databridges:message(packet, tvb(), PACKETS[code], PACKETS[code] or "packet")
    if code == "2" then message:asks("ping") elseif code == "3" then message:answers("ping") end
    return message:add("data", text:sub(#(code or "") + 1)), PACKETS[code]
end

local function show_payload(packet, tvb, text, envelope_frame)
    -- Revision 3 marks binary data with a 4.
    local skipped = packet.connection.engine_io ~= "4" and text:byte() == 4 and 1 or 0
    local message = databridges:message(packet, tvb(), nil, "payload")
    if envelope_frame then message:add_link("envelope_in", envelope_frame) end
    if #text > skipped then message:add_content("payload", tvb(skipped)) end
    -- The envelope has said all that an empty payload would.
    message.is_quiet = #text == skipped
    return message
end

function databridges.claim_socket(text) return text:find('^4[25][%d-]*%["db",%d') end

function databridges.show_socket(packet, tvb, text, is_cut, opcode)
    local connection = packet.connection
    -- Each direction may have one envelope that awaits its payload.
    local waiting = packet:once(function() return connection[packet.sender] end)
    local is_payload = opcode == 2 or opcode == 0 and waiting
    local message, is_sound
    if is_payload then
        message, is_sound = show_payload(packet, tvb, text, waiting), true
    else
        message, is_sound = show_packet(packet, tvb, text)
    end
    packet:once(function() connection[packet.sender] = not is_payload and text:find("^45") and packet.number end)
    message:judge(is_cut, is_sound)
end

function databridges.claim_request(request, connection)
    local query, headers = request.query, request.headers
    if request:is_upgrade() and query.EIO and query.sessionkey then
        connection.engine_io = query.EIO
        return { type = "handshake", socket = true, engine_io = query.EIO, library = query.libtype,
            session_key = query.sessionkey }
    end
    local is_login = headers["lib-transport"]
        or headers["x-api-key"] and request.path == "/auth" and request:read_body().body == "{}"
    return request.method == "POST" and is_login and { type = "login" }
end

function databridges.show_response(message, response, claim)
    if claim.type ~= "login" then return end
    message:add_json("session_key", JSON.read(response.body):get("sessionkey")):add("data", response.body)
end

Traffic.join(databridges)
