-- The files of this folder are joined into one script, so each operation is one atomic step.
-- KEYS[1] is "{namespace}:format". ARGV is the operation's name, the policy, the request (both JSON), then raw bytes.
--
-- Guarantee: a message reaches a handler at least once, and the outcome of exactly one such delivery takes effect.
-- docs/bus.md lists the keys.

local prefix = string.sub(KEYS[1], 1, -#'format' - 1)
local policy = cjson.decode(ARGV[2])
local call = redis.call
local operations = {}

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(kind, name)
  return prefix .. kind .. (name and ':' .. name or '')
end

local function run_key(run, part)
  return prefix .. 'run:' .. run .. ':' .. part
end

local function attachment(index)
  return ARGV[3 + index]
end

local function count(name, amount)
  call('HINCRBY', key('counters'), name, amount)
end
