-- What the dissectors remember of the open capture.
--
-- Wireshark reads the frames in order once, and then any of them again whenever it likes. So whatever depends on
-- earlier frames is worked out inside `packet:once`, which gives the first answer ever after.

local Capture = {}
Capture.__index = Capture

local Packet = {}
Packet.__index = Packet

function Capture.new()
    return setmetatable({ connections = {}, answers = {}, first_frames = {}, open_requests = {} }, Capture)
end

--- One reading of a frame. `id` names its connection, and `from` and `to` the two ends of that.
function Capture:packet(pinfo, id, from, to)
    self.connections[id] = self.connections[id] or {}
    return setmetatable({
        capture = self, number = pinfo.number, time = pinfo.rel_ts, connection = self.connections[id],
        from = from, to = to, sender = id .. " " .. from, receiver = id .. " " .. to, messages = {}, asked = 0,
    }, Packet)
end

--- Every reading of a frame must make the same calls, in the same order.
function Packet:once(work)
    local answers = self.capture.answers[self.number] or {}
    self.capture.answers[self.number] = answers
    self.asked = self.asked + 1
    local index = self.asked
    if answers[index] == nil then answers[index] = work() or false end
    return answers[index] or nil
end

--- Whether no earlier frame has had this mark.
function Packet:is_first_with(mark)
    local frames = self.capture.first_frames
    frames[mark] = frames[mark] or self.number
    return frames[mark] == self.number
end

--- The exchange that this frame starts. It gains a `reply` when that is read.
function Packet:open_exchange(key)
    return self:once(function()
        local exchange = { request = self.number, time = self.time }
        self.capture.open_requests[key] = exchange
        return exchange
    end)
end

--- The exchange that this frame answers, if the capture has its start.
function Packet:answer_exchange(key, has_more)
    return self:once(function()
        local exchange = self.capture.open_requests[key]
        if exchange then exchange.reply = exchange.reply or self.number end
        if not has_more then self.capture.open_requests[key] = nil end
        return exchange
    end)
end

return Capture
