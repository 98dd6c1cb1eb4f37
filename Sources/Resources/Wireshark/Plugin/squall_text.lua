-- Makes what came off the wire fit for a field or a column.

local Text = {}

local SEQUENCES = { -- The well-formed ones of RFC 3629, section 4.
    "^[\xC2-\xDF][\x80-\xBF]",
    "^\xE0[\xA0-\xBF][\x80-\xBF]",
    "^[\xE1-\xEC\xEE\xEF][\x80-\xBF][\x80-\xBF]",
    "^\xED[\x80-\x9F][\x80-\xBF]",
    "^\xF0[\x90-\xBF][\x80-\xBF][\x80-\xBF]",
    "^[\xF1-\xF3][\x80-\xBF][\x80-\xBF][\x80-\xBF]",
    "^\xF4[\x80-\x8F][\x80-\xBF][\x80-\xBF]",
}
local REPLACEMENT = "\xEF\xBF\xBD"
local BRIEF = 60

local function first_character(bytes)
    for _, pattern in ipairs(SEQUENCES) do
        local character = bytes:match(pattern)
        if character then return character .. REPLACEMENT:rep(#bytes - #character) end
    end
    return REPLACEMENT
end

--- Wireshark's strings must be UTF-8, and end at a zero.
function Text.valid(bytes)
    if bytes:find("^[\1-\127]*$") then return bytes end
    return (bytes:gsub("[\0\x80-\xFF][\x80-\xBF]*", first_character))
end

--- One short line.
function Text.brief(bytes)
    local line = #bytes > BRIEF and bytes:sub(1, BRIEF):gsub("[\xC0-\xFF][\x80-\xBF]*$", "") .. "..." or bytes
    return Text.valid((line:gsub("[\1-\31\127]", " ")))
end

--- Lua 5.2 would write a large whole number with an exponent, and later versions with a fraction.
function Text.whole(number) return ("%.0f"):format(number) end

function Text.percent_decoded(text)
    return (text:gsub("%%(%x%x)", function(digits) return string.char(tonumber(digits, 16)) end))
end

--- The fields of a query or of a form, by name.
function Text.form(text)
    local fields = {}
    for pair in text:gmatch("[^&]+") do
        local name, value = pair:gsub("%+", " "):match("^([^=]*)=?(.*)")
        fields[Text.percent_decoded(name)] = Text.percent_decoded(value)
    end
    return fields
end

return Text
