-- MigratoryData as Squall frames it: clients over WebSocket and HTTP, the cluster's memos, and the vendor's REST API.

local HTTP = require "squall_http"
local JSON = require "squall_json"
local Protocol = require "squall_protocol"
local Text = require "squall_text"
local Traffic = require "squall_traffic"
local Wire = require "squall_migratorydata_wire"

local migratorydata = Protocol.new("MigratoryData", {
    { "memo", "flag", "Between members" },
    { "subject", "text", "Subject", "%s" },
    { "kind", "text", "Kind", "%s" },
    { "position", "text", "Position in the subject", "at %s" },
    { "previous", "text", "Previous position" },
    { "head", "text", "Latest position" },
    { "stamp", "text", "Place in the group's log", "stamp=%s" },
    { "publisher", "number", "Publisher" },
    { "number", "number", "Publication's number", "#%s" },
    { "qos", "text", "Quality of service" },
    { "retained", "flag", "Retained" },
    { "compressed", "flag", "Compressed" },
    { "closure", "text", "Closure" },
    { "reply_subject", "text", "Subject for replies" },
    { "content", "bytes", "Content" },
    { "content_text", "text", "Content as text" },
    { "result", "text", "Result", "%s" },
    { "request", "number", "Request" },
    { "mode", "text", "Mode", "%s" },
    { "history", "number", "History" },
    { "outcome", "text", "Outcome", "%s" },
    { "version", "number", "Version" },
    { "padded", "flag", "Padded" },
    { "token", "text", "Token" },
    { "external_token", "text", "External token" },
    { "token_status", "text", "Token's status", "%s" },
    { "verdict", "text", "Verdict", "%s" },
    { "reason", "text", "Reason", "(%s)" },
    { "cluster", "text", "Cluster" },
    { "delivery", "text", "Delivery" },
    { "session", "number", "Session", "session=%s" },
    { "keep_alive", "number", "Keep-alive, in ms" },
    { "size_limit", "number", "Size limit" },
    { "group", "number", "Group", "group=%s" },
    { "epoch", "number", "Epoch", "epoch=%s" },
    { "count", "number", "Count", "count=%s" },
    { "time", "number", "Sender's clock, in ms" },
    { "echo", "number", "Receiver's clock, in ms" },
    { "intact", "flag", "Intact" },
    { "age", "number", "Age, in ms" },
    { "change", "text", "Change", "%s" },
})

--- For each request and reply, the name of their exchange and the fields that tell it from others.
local ASKS = {
    hello = { "hello" }, subscribe = { "subscribe", "request" }, publish = { "publish", "number" }, token = { "token" },
    claim = { "claim", "group", "epoch" }, lead = { "lead", "group", "epoch" },
    propose = { "propose", "group", "stamp" },
}
local ANSWERS = {
    welcome = ASKS.hello, subscribed = ASKS.subscribe, publish_ack = ASKS.publish, token_status = ASKS.token,
    grant = ASKS.claim, refuse = ASKS.claim, follow = ASKS.lead, hold = ASKS.propose,
}

local function key_of(exchange, values)
    local parts = { exchange[1] }
    for index = 2, #exchange do
        local value = values[exchange[index]]
        parts[index] = type(value) == "number" and Text.whole(value) or value or ""
    end
    return table.concat(parts, " ")
end

--- `whole` is the range that the record was read from. `asker` is given where a session has several connections.
local function show_record(packet, whole, record, asker)
    local function range(part) return whole:range(part.first - 1, part.last - part.first + 1) end
    local message = migratorydata:message(packet, range(record), record.type, record.type or "unknown")
    for _, field in ipairs(record.fields) do
        if field.first <= field.last and field.name == "content" then
            local content = range(field)
            message:add_content("content", record.values.compressed and HTTP.inflated(content) or content)
        elseif field.first <= field.last then
            message:add(field.name, record.values[field.name], range(field))
        end
    end
    if ASKS[record.type] then message:asks(key_of(ASKS[record.type], record.values), asker) end
    if ANSWERS[record.type] then message:answers(key_of(ANSWERS[record.type], record.values), asker) end
    return message
end

local function show_frames(packet, range, is_cut, asker)
    local frames = Wire.frames(range:raw())
    for _, frame in ipairs(frames) do
        show_record(packet, range, frame, asker):judge(is_cut and frame.is_short, frame.is_sound and not frame.is_short)
    end
    return frames
end

--- The paths are too common to go by, so a session is known by its first frame.
local function starts_with_hello(text)
    local frames = Wire.frames(text:sub(1, 65536))
    return frames[1] and frames[1].type == "hello" and frames[1].is_sound and frames[1].values.version == 1
end

function migratorydata.claim_socket(text, connection)
    if connection.socket_path ~= "/socket" or connection.has_spoken then return false end
    connection.has_spoken = true
    return starts_with_hello(text)
end

function migratorydata.show_socket(packet, tvb, text, is_cut)
    if packet.connection.socket_path == "/socket" then return show_frames(packet, tvb(), is_cut) end
    local memo = Wire.read(Wire.MEMOS, text, 1, #text)
    memo.first, memo.last = 1, #text
    show_record(packet, tvb(), memo):add("memo", true):judge(is_cut, memo.is_sound)
end

local function claim_transport(request, connection)
    local path, body = request.path, request:read_body().body
    if path == "/open" and starts_with_hello(body) then
        connection.is_polling = true
        return { type = "open", has_frames = true }
    elseif path == "/poll" and connection.is_polling then
        return { type = "poll", has_frames = true }
    elseif path == "/send" and request.query.session then
        local frame = Wire.frames(body)[1]
        return frame and frame.is_sound and { type = "send", has_frames = true, session = request.query.session }
    end
end

function migratorydata.claim_request(request, connection)
    local query = request.query
    if request:is_upgrade() then
        local is_member = request.path == "/cluster" and query.cluster and query.subject_groups
        return is_member and { type = "handshake", socket = true, cluster = query.cluster }
    end
    local verb = request.path:match("^/rest/(%l+)$")
    if (verb == "produce" or verb == "consume") and (query.subject or query.token) then
        return { type = verb, subject = query.subject, closure = query.closure, qos = query.qos, token = query.token }
    end
    return request.method == "POST" and claim_transport(request, connection)
end

--- Frames go up on one connection and come down on another, so their asker is the session. Its number is the server's.
local function session_at(server, number) return number and server:match("^(.*):") .. " session " .. number end

function migratorydata.show_request(message, request, claim)
    if not request.content then return end
    if claim.type == "produce" then message:add_content("content", request.content) end
    if not claim.has_frames then return end
    message.is_quiet = true
    show_frames(message.packet, request.content, request.is_cut, session_at(message.packet.to, claim.session))
end

function migratorydata.show_response(message, response, claim)
    local packet = message.packet
    if claim.type == "produce" then message:add_json("result", JSON.read(response.body):get("status")) end
    if claim.type == "consume" and response.content then message:add_content("content", response.content) end
    if not (claim.has_frames and response.content and response.status == 200) then return end
    message.is_quiet = true
    local asker = claim.type == "poll" and session_at(packet.from, packet.connection.session) or nil
    local first = show_frames(packet, response.content, response.is_cut, asker)[1]
    if first and first.values.session then packet.connection.session = Text.whole(first.values.session) end
end

Traffic.join(migratorydata)
