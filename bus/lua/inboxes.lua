-- Putting messages into inboxes.
--
-- Runs take turns: each has one waiting entry in an inbox's stream, and its other messages stand in a backlog.
-- The step that hands out that entry appends the run's next one, so no worker idles and no run starves another.

local GROUP = 'volks'

-- The bus keeps a note on each entry it wrote. An entry without one came from a bare XADD.
local function write_note(alias, entry, note)
  call('HSET', key('notes', alias), entry, note.run .. ' ' .. note.since .. ' ' .. note.losses)
end

local function read_note(alias, entry)
  local text = call('HGET', key('notes', alias), entry)
  if not text then return nil end
  local run, since, losses = string.match(text, '(%S+) (%S+) (%S+)')
  return { run = run, since = since, losses = tonumber(losses) }
end

local function append(alias, body, note)
  local entry = call('XADD', key('inbox', alias), '*', 'cxp', body)
  if note then write_note(alias, entry, note) end
  return entry
end

local function give_turn(alias, run, since, body)
  call('HSET', key('turns', alias), run, append(alias, body, { run = run, since = since, losses = 0 }))
end

local function pass_turn(alias, run, entry)
  if call('HGET', key('turns', alias), run) ~= entry then return end
  local item = call('LPOP', run_key(run, 'backlog:' .. alias))
  if not item then return call('HDEL', key('turns', alias), run) end
  count('backlog:' .. alias, -1)
  local space = string.find(item, ' ', 1, true)
  give_turn(alias, run, string.sub(item, 1, space - 1), string.sub(item, space + 1))
end

local function enqueue(message)
  local alias = message.to
  if policy.capped[alias] then
    call('XADD', key('inbox', alias), 'MAXLEN', policy.inbox_cap, '*', 'cxp', message.body)
  elseif call('HEXISTS', key('turns', alias), message.run) == 1 then
    call('RPUSH', run_key(message.run, 'backlog:' .. alias), now .. ' ' .. message.body)
    count('backlog:' .. alias, 1)
  else
    give_turn(alias, message.run, now, message.body)
  end
end

local function deliver(message)
  if not is_finished(message.run) and record(message) then enqueue(message) end
end

-- An id from outside counts across runs. The token lets a sender whose reply was lost recognise its own write.
local function submit(message, token)
  if call('SET', key('submitted', message.id), token, 'NX', 'PX', policy.keep_for) then deliver(message) end
end

-- A retry was logged when it was first sent, and must not be taken for a duplicate.
local function schedule(message, delay, kind)
  local ticket = table.concat({ kind, message.run, message.to, message.id }, ' ')
  call('HSET', run_key(message.run, 'delayed'), ticket, message.body)
  call('ZADD', key('delayed'), now + delay, ticket)
end

-- Returns the milliseconds until the next delayed message is due, or -1 if there is none.
local function deliver_due()
  for _ = 1, 100 do
    local first = call('ZRANGE', key('delayed'), 0, 0, 'WITHSCORES')
    if #first == 0 then return -1 end
    local ticket, due = first[1], tonumber(first[2])
    if due > now then return due - now end
    local kind, run, alias, id = string.match(ticket, '(%S+) (%S+) (%S+) (%S+)')
    local message = { run = run, to = alias, id = id, body = call('HGET', run_key(run, 'delayed'), ticket) }
    call('ZREM', key('delayed'), ticket)
    call('HDEL', run_key(run, 'delayed'), ticket)
    if message.body then (kind == 'retry' and enqueue or deliver)(message) end
  end
  return 0
end

-- Returns how many entries are held, and the newest one's id. Every later entry is waiting.
local function held(alias)
  local summary = redis.pcall('XPENDING', key('inbox', alias), GROUP)
  if summary.err or summary[1] == 0 then return 0, '0-0' end
  return summary[1], summary[3]
end

local function waiting(alias)
  local backlog = call('HGET', key('counters'), 'backlog:' .. alias) or 0
  return call('XLEN', key('inbox', alias)) - held(alias) + backlog
end

local function is_full(message)
  if waiting(message.to) >= policy.queue_limit then return true end
  local unfinished = call('ZCARD', key('runs')) - call('ZCARD', key('expiries'))
  return unfinished >= policy.queue_limit and not call('ZSCORE', key('runs'), message.run)
end

function operations.send(request)
  local message = request.message
  local token = call('GET', key('submitted', message.id))
  if token then return token == request.token and 'sent' or 'duplicate' end
  if is_finished(message.run) or call('SISMEMBER', run_key(message.run, 'seen'), message.id) == 1 then
    return 'duplicate'
  end
  if request.limited and is_full(message) then return 'full' end
  submit(message, request.token)
  return 'sent'
end

function operations.replay(request)
  local message = request.message
  if #call('XRANGE', key('dead'), request.letter, request.letter) == 0 then return 'replayed' end
  if is_finished(message.run) then return 'finished' end
  record(message)
  enqueue(message)
  call('XDEL', key('dead'), request.letter)
  return 'replayed'
end

function operations.queued(request)
  local alias, inbox, bodies = request.alias, key('inbox', request.alias), {}
  local _, newest_held = held(alias)
  for _, entry in ipairs(call('XRANGE', inbox, '(' .. newest_held, '+', 'COUNT', policy.queue_limit)) do
    local note = read_note(alias, entry[1])
    if note and note.run == request.run then bodies[#bodies + 1] = entry[2][2] end
  end
  for _, item in ipairs(call('LRANGE', run_key(request.run, 'backlog:' .. alias), 0, -1)) do
    bodies[#bodies + 1] = string.sub(item, string.find(item, ' ', 1, true) + 1)
  end
  return bodies
end

function operations.status(request)
  local alias = request.alias
  local in_progress, newest_held = held(alias)
  local oldest = now
  for _, entry in ipairs(call('XRANGE', key('inbox', alias), '(' .. newest_held, '+', 'COUNT', 100)) do
    local note = read_note(alias, entry[1])
    oldest = math.min(oldest, tonumber(note and note.since or string.match(entry[1], '%d+')))
  end
  local alive = call('ZCOUNT', key('consumers', alias), now - policy.reclaim_after, '+inf')
  return { waiting(alias), in_progress, now - oldest, alive }
end
