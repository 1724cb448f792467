-- The files of this folder are joined into one script, so each operation is one atomic step.
-- KEYS[1] is "{namespace}:format". ARGV is the operation's name, the policy, the request (both JSON), then raw bytes.
--
-- Guarantee: a message reaches a handler at least once, and the outcome of exactly one such delivery takes effect.
--
-- Every key starts with "{namespace}:". An express lane has the keys of an inbox called ALIAS+express.
--   format                                 string       the layout's version; a newer one is refused
--   inbox:ALIAS                            stream       waiting and held messages, for the consumer group "volks"
--   notes:ALIAS                            hash         per entry: its run, when it was queued, how many consumers lost it
--   turns:ALIAS                            hash         the run whose entry is waiting in the stream
--   by-age:ALIAS, by-size:ALIAS            sorted sets  the runs that have a backlog, served in turn so that none starves
--   consumers:ALIAS                        sorted set   each replica's last heartbeat
--   run:RUN:backlog:ALIAS                  list         messages that wait for the run's next turn
--   run:RUN:log, :seen                     stream, set  the run's messages, and their ids
--   run:RUN:state, :blobs, :delayed, :clock  hashes     version and data; blobs; delayed messages; time worked
--   run:RUN:cancelled, :finished           strings      flags
--   runs, expiries, delayed                sorted sets  runs by start; finished runs by expiry; messages by due time
--   submitted:ID                           string       an id that came from outside
--   history:SESSION, history-order:SESSION  hash, list  a session's texts
--   dead                                   stream       dead letters
--   counters, values                       hashes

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
