-- Sends the requests that load.py wrote, and counts each answer that is not the expected one.
-- A thread has one connection, so an answer is always to the last request that it sent.

local threads = {}

function setup(thread)
  thread:set("number", #threads)
  table.insert(threads, thread)
end

function init(arguments)
  requests, sent, writes, unexpected, example = {}, 0, 0, 0, ""
  local file = assert(io.open(arguments[1] .. "/" .. number, "rb"))
  for line in file:lines() do
    local status, length = line:match("(%d+) (%d+)")
    table.insert(requests, { status = tonumber(status), text = file:read(tonumber(length)) })
  end
  file:close()
  prepared = #requests
end

function request()
  last = requests[sent % prepared + 1]
  sent = sent + 1
  return last.text
end

function response(status)
  if last.text:sub(1, 4) ~= "GET " then writes = writes + 1 end
  if status ~= last.status then
    unexpected = unexpected + 1
    example = status .. " to " .. last.text:match("%S+ %S+")
  end
end

function done(summary, latency)
  local writes, unexpected, repeated, example = 0, 0, 0, ""
  for _, thread in ipairs(threads) do
    writes = writes + thread:get("writes")
    unexpected = unexpected + thread:get("unexpected")
    repeated = repeated + math.max(thread:get("sent") - thread:get("prepared"), 0)
    if thread:get("example") ~= "" then example = thread:get("example") end
  end
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "seconds": %f, "writes": %d, "unexpected": %d, "example": "%s", "lost": %d, '
      .. '"repeated": %d, "elapsed": [%f, %f, %f]}',
    summary.requests, summary.duration / 1e6, writes, unexpected, example,
    errors.connect + errors.read + errors.write + errors.timeout, repeated,
    latency:percentile(50) / 1e3, latency:percentile(95) / 1e3, latency.max / 1e3
  ))
end
