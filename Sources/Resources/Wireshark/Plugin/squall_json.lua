-- Finds values in JSON text, and where they stand in it.
--
-- It reads only as deep as it is asked to, and never fails: a text that is cut short or broken gives what comes before
-- the flaw. A value that is not there is `absent`, which has no members, so look-ups chain.

local JSON = {}

local Value = {}
Value.__index = Value

local absent = setmetatable({ kind = "absent" }, Value)

local KINDS = { ['"'] = "string", ["{"] = "object", ["["] = "array" }
local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function end_of_string(source, first)
    local at = source:find('["\\]', first + 1)
    while at and source:sub(at, at) == "\\" do at = source:find('["\\]', at + 2) end
    return at
end

local function end_of_container(source, at)
    local depth = 0
    while at do
        local mark = source:sub(at, at)
        if mark == '"' then
            at = end_of_string(source, at)
        else
            depth = depth + (KINDS[mark] and 1 or -1)
            if depth == 0 then return at end
        end
        at = at and source:find('["{}%[%]]', at + 1)
    end
end

--- The value that starts at `from`, or after the white space there.
function JSON.read(source, from)
    local first = source:match("^%s*()", from)
    local kind, last = KINDS[source:sub(first, first)], nil
    if kind then
        last = (kind == "string" and end_of_string or end_of_container)(source, first)
    else
        local word = source:match("^[%w.+-]+", first)
        if not word then return absent end
        kind = word == "null" and "null" or "word"
        last = first + #word <= #source and first + #word - 1 or nil
    end
    return setmetatable({ kind = kind, source = source, first = first, last = last or #source, cut = not last }, Value)
end

--- What stands between a container's brackets: an object's keys and values alternate.
local function children(container)
    local list, at = {}, container.first + 1
    while at do
        local child = JSON.read(container.source, at)
        if child == absent then break end
        list[#list + 1] = child
        at = container.source:match("^%s*[,:]()", child.last + 1)
    end
    return list
end

function Value:elements() return self.kind == "array" and children(self) or {} end

function Value:get(key)
    if not self.members then
        if self.kind ~= "object" then return absent end
        self.members = {}
        local list = children(self)
        for index = 1, #list - 1, 2 do self.members[list[index]:text() or ""] = list[index + 1] end
    end
    return self.members[key] or absent
end

local function utf8_of(code)
    local tail, room = "", 0x80
    while code >= room do
        tail, code = string.char(0x80 + code % 64) .. tail, math.floor(code / 64)
        room = room == 0x80 and 0x20 or room / 2
    end
    return string.char(tail == "" and code or 0x100 - 2 * room + code) .. tail
end

local function unescaped(text)
    local pieces, at = {}, 1
    while true do
        local slash = text:find("\\", at, true)
        if not slash then return table.concat(pieces) .. text:sub(at) end
        local high, low = text:match("^u([dD][89abAB]%x%x)\\u([dD][c-fC-F]%x%x)", slash + 1)
        local unit, letter = text:match("^u(%x%x%x%x)", slash + 1), text:sub(slash + 1, slash + 1)
        pieces[#pieces + 1] = text:sub(at, slash - 1)
        if high then
            local code = 0x10000 + (tonumber(high, 16) - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00
            pieces[#pieces + 1], at = utf8_of(code), slash + 12
        elseif unit then
            pieces[#pieces + 1], at = utf8_of(tonumber(unit, 16)), slash + 6
        else
            pieces[#pieces + 1], at = ESCAPES[letter] or letter, slash + 2
        end
    end
end

--- A string's content, or the text of any other value. Nil for null.
function Value:text()
    if self == absent or self.kind == "null" then return nil end
    if self.kind ~= "string" then return self.source:sub(self.first, self.last) end
    return unescaped(self.source:sub(self.first + 1, self.cut and self.last or self.last - 1))
end

--- Nil if it is cut short too, since half a name is another name.
function Value:name() return not self.cut and self:text() or nil end

--- The JSON that a string holds, or any other value as it is.
function Value:unwrapped() return self.kind == "string" and JSON.read(self:text()) or self end

return JSON
