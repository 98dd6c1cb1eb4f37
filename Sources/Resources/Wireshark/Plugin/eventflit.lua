-- Eventflit and Pusher Channels: the socket, the HTTP API, auth endpoints, webhooks and the push service.

local JSON = require "squall_json"
local Protocol = require "squall_protocol"
local Text = require "squall_text"
local Traffic = require "squall_traffic"

local eventflit = Protocol.new("Eventflit", {
    { "dialect", "text", "Dialect" },
    { "app", "text", "Application's id" },
    { "key", "text", "Application's key" },
    { "resource", "text", "Resource", "%s" },
    { "event", "text", "Event" },
    { "name", "text", "Application's event", "%s" },
    { "channel", "text", "Channel", "on %s" },
    { "socket_id", "text", "Socket", "socket=%s" },
    { "user_id", "text", "User", "user=%s" },
    { "auth", "text", "Signature" },
    { "code", "number", "Error code", "code=%s" },
    { "reason", "text", "Error message", "(%s)" },
    { "data", "text", "Data" },
})

local DIALECTS = { eventflit = "eventflit", eventflit_internal = "eventflit", pusher = "pusher",
    pusher_internal = "pusher" }

--- The protocol's own events, each with the request that it answers.
local TYPES = {
    connection_established = false, error = false, ping = false, pong = "ping", subscribe = false, unsubscribe = false,
    signin = false, signin_success = "signin", cache_miss = false, subscription_succeeded = "subscribe",
    subscription_error = "subscribe", subscription_count = false, member_added = false, member_removed = false,
    watchlist_events = false,
}
local REQUESTS = { ping = true, signin = true, subscribe = true }

local function classify(event)
    local prefix, type = event:match("^([%l_]+):(.*)")
    if not DIALECTS[prefix] then return "event" end
    return TYPES[type] ~= nil and type or "unknown", DIALECTS[prefix]
end

function eventflit.claim_socket(text)
    local event = text:find("^%s*{") and JSON.read(text):get("event"):text()
    return event and classify(event) ~= "event"
end

local function show_details(message, data)
    message:add_json("socket_id", data:get("socket_id")):add_json("user_id", data:get("user_id"))
    message:add_json("user_id", data:get("channel_data"):unwrapped():get("user_id")):add_json("auth", data:get("auth"))
    message:add_json("code", data:get("code")):add_json("reason", data:get("message"))
end

function eventflit.show_socket(packet, tvb, text, is_cut)
    local envelope = JSON.read(text)
    local event = envelope:get("event").kind == "string" and envelope:get("event"):name()
    if not event then return eventflit:message(packet, tvb(), nil, "message"):add("data", text):judge(is_cut, false) end
    local type, dialect = classify(event)
    local message = eventflit:message(packet, tvb(), type)
    local data, channel = envelope:get("data"), envelope:get("channel")
    if type == "subscribe" or type == "unsubscribe" then channel = data:unwrapped():get("channel") end
    message.text = text
    message:add("dialect", dialect):add_json("event", envelope:get("event"))
    if type == "event" or type == "unknown" then message:add_json("name", envelope:get("event")) end
    message:add_json("channel", channel):add_json("user_id", envelope:get("user_id")):add_json("data", data)
    if dialect then show_details(message, data:unwrapped()) end
    message:judge(is_cut, not envelope.cut)

    if REQUESTS[type] then message:asks(type .. " " .. (channel:name() or "")) end
    if TYPES[type] then message:answers(TYPES[type] .. " " .. (channel:name() or "")) end
end

local function claim_api(request)
    local app, resource = request.path:match("/apps/([^/]+)/(.*)")
    if resource == "events" or resource == "batch_events" then
        return { type = "publish", reply = "publish_ack", app = app, key = request.query.auth_key }
    end
    local channel = request.path:match("/channels/([^/]+)")
    return { type = "query", app = app, key = request.query.auth_key, resource = resource or request.path,
        channel = channel and Text.percent_decoded(channel) }
end

local function claim_auth(request)
    local form = request:form()
    if not (form.socket_id or ""):find("^%d+%.%d+$") then return nil end
    if not (form.channel_name or request.path:find("user%-auth$")) then return nil end
    return { type = "auth", channel = form.channel_name, socket_id = form.socket_id }
end

function eventflit.claim_request(request)
    local path, query, headers = request.path, request.query, request.headers
    if request:is_upgrade() then
        local key = query.protocol and path:match("/app/([^/]+)$")
        return key and { type = "handshake", socket = true, key = Text.percent_decoded(key) }
    end
    if path:find("^/device/app/[^/]+/apns") or path:find("^/publisher/app/[^/]+/publishes$")
        or path:find("^/notifications/%x+$") and query.after then
        return { type = "push", resource = path }
    end
    if query.auth_key and query.auth_signature then return claim_api(request) end
    local key = headers["x-pusher-key"] or headers["x-eventflit-key"]
    if key then return { type = "webhook", reply = "webhook_ack", key = key } end
    return request.method == "POST" and claim_auth(request)
end

--- One event of a publish or of a webhook.
local function show_event(message, event)
    message:add_json("event", event:get("name")):add_json("name", event:get("name"))
    message:add_json("channel", event:get("channel"))
    for _, channel in ipairs(event:get("channels"):elements()) do message:add_json("channel", channel) end
    message:add_json("socket_id", event:get("socket_id")):add_json("user_id", event:get("user_id"))
    message:add_json("data", event:get("data"))
end

function eventflit.show_request(message, request, claim)
    if claim.type ~= "publish" and claim.type ~= "webhook" then return end
    local body = JSON.read(request.body)
    show_event(message, body)
    for _, event in ipairs(body:get(claim.type == "publish" and "batch" or "events"):elements()) do
        show_event(message, event)
    end
end

function eventflit.show_response(message, response, claim)
    if response.status >= 400 then return message:add("reason", response.body) end
    if claim.type == "auth" then message:add_json("auth", JSON.read(response.body):get("auth")) end
    message:add("data", response.body)
end

Traffic.join(eventflit)
