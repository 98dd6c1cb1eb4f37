-- Convertigo: calls, logs and FullSync, which is CouchDB's replication and is shown between any two of its speakers.

local JSON = require "squall_json"
local Protocol = require "squall_protocol"
local Text = require "squall_text"
local Traffic = require "squall_traffic"

local convertigo = Protocol.new("Convertigo", {
    { "project", "text", "Project" },
    { "requestable", "text", "Requestable", "%s" },
    { "format", "text", "Format of the reply" },
    { "parameter", "text", "Parameter" },
    { "session", "text", "Session" },
    { "authenticated", "flag", "Has a user" },
    { "database", "text", "Database", "%s" },
    { "document", "text", "Document", "%s" },
    { "attachment", "text", "Attachment", "%s" },
    { "feed", "text", "Feed", "feed=%s" },
    { "since", "text", "Changes since", "since=%s" },
    { "last_seq", "text", "Last sequence", "last_seq=%s" },
    { "count", "number", "Documents or lines", "count=%s" },
    { "id", "text", "Listed document" },
    { "rev", "text", "Revision" },
    { "log", "text", "Log line" },
    { "error", "text", "Error", "error=%s" },
    { "reason", "text", "Reason", "(%s)" },
})

local SERVICES = { _changes = "changes", _all_docs = "all_docs", _bulk_docs = "bulk_docs", _bulk_get = "bulk_get",
    _revs_diff = "revs_diff", _ensure_full_commit = "ensure_full_commit" }
local FORMATS = { json = "json", pxml = "xml", xml = "xml" }

--- `path` starts at the database's name.
local function replication_route(path)
    local database, rest = path:match("^([^/]*)/?(.-)/?$")
    if database == "" then return { type = "root" } end
    local route = { database = Text.percent_decoded(database), type = rest == "" and "database" or SERVICES[rest] }
    if route.type then return route end
    local prefix = rest:match("^_design/") or rest:match("^_local/") or ""
    local name, attachment = rest:sub(#prefix + 1):match("^([^/]*)/?(.*)")
    route.document, route.attachment = Text.percent_decoded(prefix .. name), Text.percent_decoded(attachment)
    if route.document:find("^_local/") then
        route.type = attachment == "" and "checkpoint" or "other"
    elseif route.document:find("^_") and not route.document:find("^_design/") or attachment:find("^_") then
        route.type = "other"
    else
        route.type = attachment == "" and "document" or "attachment"
    end
    return route
end

local function call_route(request, project, format)
    local form = request:form()
    local name = form.__sequence or form.__transaction and (form.__connector or "") .. "." .. form.__transaction
    if not (name or request.headers["x-convertigo-sdk"] or request.path:find("/convertigo/")) then return nil end
    project = form.__project or Text.percent_decoded(project)
    return { type = "call", project = project, format = format, requestable = name and project .. "." .. name }
end

local function route_of(request, connection)
    local path, headers = request.path, request.headers
    local project, extension = path:match("/projects/([^/]+)/%.(%l+)$")
    if FORMATS[extension] then return call_route(request, project, FORMATS[extension]) end
    if path:find("/admin/services/logs%.Add$") then return { type = "log" } end
    local within = (path .. "/"):match("/fullsync/(.*)")
    if within then return replication_route((within:gsub("/$", ""))) end

    -- A plain CouchDB's documents have paths like any other, so they count only from a known replicator, or once the
    -- connection has asked for what only a replicator would.
    local route = replication_route(path:sub(2))
    local is_telling = route.type == "checkpoint" and not route.database:find("^_") or SERVICES[path:match("[^/]*$")]
    if headers["x-convertigo-sdk"] or (headers["user-agent"] or ""):find("^CouchDB") or is_telling then
        connection.is_replicating = true
    end
    return connection.is_replicating and route
end

function convertigo.claim_request(request, connection)
    local route = not request:is_upgrade() and route_of(request, connection)
    if route then route.reply = route.type end
    return route
end

local function session_in(header) return header and header:match("JSESSIONID=([^;, ]*)") end

local function show_documents(message, list)
    if list.kind ~= "array" then return end
    local documents = list:elements()
    if not list.cut then message:add("count", #documents) end
    for _, document in ipairs(documents) do
        message:add("id", document:get("id"):name() or document:get("_id"):name())
        message:add("rev", document:get("rev"):name() or document:get("_rev"):name())
        for _, change in ipairs(document:get("changes"):elements()) do message:add("rev", change:get("rev"):name()) end
        if not document:get("_id"):name() then message:add_json("error", document:get("error")) end
    end
end

local function show_parameters(message, form)
    local parameters = {}
    for name, value in pairs(form) do
        if not name:find("^__") then parameters[#parameters + 1] = name .. "=" .. value end
    end
    table.sort(parameters)
    for _, parameter in ipairs(parameters) do message:add("parameter", parameter) end
end

function convertigo.show_request(message, request, route)
    message:add("session", session_in(request.headers.cookie))
    if route.type == "call" then
        show_parameters(message, request:form())
    elseif route.type == "log" then
        local lines = JSON.read(request:form().logs or ""):elements()
        message:add("count", #lines)
        for _, line in ipairs(lines) do message:add_json("log", line:get("msg")) end
    elseif route.type == "changes" then
        message:add("feed", request.query.feed):add("since", request.query.since)
    elseif route.type == "bulk_docs" or route.type == "bulk_get" then
        show_documents(message, JSON.read(request.body):get("docs"))
    end
end

--- A call fails with a document in the place of its result, and as a rule with the status 200.
local function show_error_document(message, text, body)
    local error = body:get("document").kind == "object" and body:get("document"):get("error") or body:get("error")
    local xml = text:match("^%s*<.-<error[ >](.*)")
    if xml then
        message:add("error", xml:match("<code[^>]*>([^<]+)") or "error")
        message:add("reason", xml:match("<message[^>]*>([^<]*)"))
    elseif error.kind == "object" then
        message:add("error", error:get("code"):name() or "error"):add_json("reason", error:get("message"))
    end
end

function convertigo.show_response(message, response, route)
    local body = JSON.read(response.body)
    message:add("session", session_in(response.headers["set-cookie"]))
    message:add("authenticated", response.headers["x-convertigo-authenticated"] and true)
    if route.type == "call" then
        show_error_document(message, response.body, body)
    elseif response.status >= 400 then
        message:add_json("error", body:get("error")):add_json("reason", body:get("reason"))
    elseif route.type == "changes" then
        show_documents(message, body:get("results"))
        message:add_json("last_seq", body:get("last_seq"))
    elseif route.type == "bulk_docs" then
        show_documents(message, body)
    elseif route.type == "bulk_get" or route.type == "all_docs" then
        show_documents(message, body:get(route.type == "bulk_get" and "results" or "rows"))
    elseif route.type == "document" or route.type == "checkpoint" then
        message:add("rev", body:get("_rev"):name() or body:get("rev"):name())
    end
end

Traffic.join(convertigo)
