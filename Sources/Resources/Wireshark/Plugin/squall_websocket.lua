-- Reads the WebSocket frames of a packet that was cut short, which Wireshark offers to no dissector.

local WebSocket = {}

local function xor(a, b)
    local result, bit = 0, 1
    while a > 0 or b > 0 do
        if a % 2 ~= b % 2 then result = result + bit end
        a, b, bit = math.floor(a / 2), math.floor(b / 2), bit * 2
    end
    return result
end

--- What there is of the payload at `offset`, its opcode, and whether it is cut. Only for a whole plain message.
function WebSocket.read(tvb, offset)
    local raw = offset < tvb:len() and tvb:raw(offset, tvb:len() - offset) or ""
    local first, second = raw:byte(1, 2)
    if not second or first ~= 0x81 and first ~= 0x82 then return nil end
    local is_masked, length = second >= 128, second % 128
    local mask = 3 + (length == 127 and 8 or length == 126 and 2 or 0)
    local start = mask + (is_masked and 4 or 0)
    if #raw < start or length == 0 then return nil end
    if mask > 3 then
        length = 0
        for index = 3, mask - 1 do length = length * 256 + raw:byte(index) end
    end
    local payload = ByteArray.new(raw:sub(start, math.min(#raw, start + length - 1)), true)
    for index = 0, is_masked and payload:len() - 1 or -1 do
        payload:set_index(index, xor(payload:get_index(index), raw:byte(mask + index % 4)))
    end
    return payload:tvb("WebSocket payload"), first - 0x80, payload:len() < length
end

return WebSocket
