-- Reads an HTTP/1 message that Wireshark has found and reassembled.
--
-- Wireshark's own fields do not say which message of a frame they belong to, so this reads the bytes again.

local Text = require "squall_text"

local HTTP = {}

local Message = {}
Message.__index = Message

local HEAD_LIMIT = 16384

local function read_start(line)
    local status = line:match("^HTTP/1%.%d (%d%d%d)")
    if status then return { status = tonumber(status) } end
    local method, target = line:match("^(%u+) (%S+)")
    if not method then return nil end
    local path, query = target:gsub("^https?://[^/]*", ""):match("^(/[^?]*)%??(.*)")
    return path and { method = method, path = path, query = Text.form(query) }
end

--- The message that starts at `offset`, with its headers by their names in lower case. Nil if none starts there.
function HTTP.read(tvb, offset)
    if offset >= tvb:len() then return nil end
    local start = tvb:raw(offset, math.min(tvb:len() - offset, HEAD_LIMIT))
    local message = read_start(start:match("^[^\r\n]*"))
    if not message then return nil end
    local _, length = start:find("\r?\n\r?\n")
    message.tvb, message.range, message.headers = tvb, tvb(offset, length or #start), {}
    message.body_offset, message.is_cut = length and offset + length, not length
    for name, value in start:sub(1, length):gmatch("\n([%w-]+):[ \t]*([^\r\n]*)\r?%f[\n]") do
        local earlier = message.headers[name:lower()]
        message.headers[name:lower()] = earlier and earlier .. ", " .. value or value
    end
    return setmetatable(message, Message)
end

--- The chunks' content, and whether the last chunk is there.
local function unchunked(text)
    local chunks, at = {}, 1
    while true do
        local digits, first = text:match("^(%x%x?%x?%x?%x?%x?%x?)[^\n]*\n()", at)
        local size = digits and tonumber(digits, 16)
        if not size or size == 0 then return table.concat(chunks), size == 0 end
        chunks[#chunks + 1], at = text:sub(first, first + size - 1), first + size + 2
    end
end

local function read_body(message)
    local tvb, offset, headers = message.tvb, message.body_offset, message.headers
    local captured = tvb:len() - offset
    if headers["transfer-encoding"] then
        local content, is_whole = unchunked(captured > 0 and tvb:raw(offset, captured) or "")
        return content ~= "" and ByteArray.new(content, true):tvb("Body")() or nil, is_whole
    end
    local length = tonumber((headers["content-length"] or ""):match("^%d+") or message.status and captured or 0)
    return math.min(length, captured) > 0 and tvb(offset, math.min(length, captured)) or nil, length <= captured
end

--- Finds `content`, the range of the body if there is one, and `body`, its text.
function Message:read_body(is_bodiless)
    if self.body then return self end
    if self.body_offset and not is_bodiless then
        local content, is_whole = read_body(self)
        local encoding = self.headers["content-encoding"]
        if content and (encoding == "gzip" or encoding == "deflate") then content = HTTP.inflated(content) end
        self.content, self.is_cut = content, not is_whole
    end
    self.body = self.content and self.content:raw() or ""
    return self
end

--- The range of what a zlib or gzip stream holds. Nil if it is broken or empty.
function HTTP.inflated(range)
    -- Wireshark 4.4 has another name for it.
    local is_read, content = pcall(function() return range:uncompress_zlib("Inflated") end)
    if not is_read then is_read, content = pcall(range.uncompress, range, "Inflated") end
    return is_read and content and content:len() > 0 and content or nil
end

--- The fields of the query, and of the body if that is a form. Of a multipart form it has each value's first line.
function Message:form()
    local type, fields = self.headers["content-type"] or "", {}
    if type:find("^multipart/form%-data") then
        for name, at in self:read_body().body:gmatch('; name="([^"]*)"()') do
            fields[name] = self.body:match("\r\n\r\n([^\r]*)", at)
        end
    elseif type:find("urlencoded") then
        fields = Text.form(self:read_body().body)
    end
    for name, value in pairs(self.query) do fields[name] = fields[name] or value end
    return fields
end

function Message:is_upgrade() return (self.headers.upgrade or ""):lower() == "websocket" end

return HTTP
