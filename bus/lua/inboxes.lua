-- Putting messages into inboxes.
--
-- One waiting message is in an inbox's stream, and the others stand in their runs' backlogs. The step that hands it
-- out appends the next, so no worker idles. Turns go alternately to the oldest run, so that started work is finished
-- first, and to the run with the least waiting, so that a wide run does not hold up a small one.
--
-- An inbox may have an express lane, which is an inbox of its own whose name ends in EXPRESS.

local GROUP = 'volks'
local EXPRESS = '+express'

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

local function main_inbox(alias)
  return string.match(alias, '[^+]*')
end

local function live_consumers(alias)
  return call('ZCOUNT', key('consumers', alias), now - policy.reclaim_after, '+inf')
end

-- Gives a run its place in both orders, or takes it out of them.
local function line_up(alias, run)
  local size = call('LLEN', run_key(run, 'backlog:' .. alias))
  if size == 0 then
    call('ZREM', key('by-age', alias), run)
    call('ZREM', key('by-size', alias), run)
    return
  end
  local number = call('ZSCORE', key('runs'), run) or 0
  call('ZADD', key('by-age', alias), number, run)
  call('ZADD', key('by-size', alias), string.format('%.0f', size * 2 ^ 32 + number), run)
end

local function next_turn(alias)
  while call('EXISTS', key('by-age', alias)) == 1 do
    local order = call('HINCRBY', key('counters'), 'turns:' .. alias, 1) % 2 == 0 and 'by-age' or 'by-size'
    local run = call('ZRANGE', key(order, alias), 0, 0)[1] or call('ZRANGE', key('by-age', alias), 0, 0)[1]
    local item = call('LPOP', run_key(run, 'backlog:' .. alias))
    line_up(alias, run)
    if item then
      count('backlog:' .. alias, -1)
      local space = string.find(item, ' ', 1, true)
      return give_turn(alias, run, string.sub(item, 1, space - 1), string.sub(item, space + 1))
    end
  end
end

local function pass_turn(alias, run, entry)
  if call('HGET', key('turns', alias), run) ~= entry then return end
  call('HDEL', key('turns', alias), run)
  -- Earlier releases gave each run a turn at once, and lined none up.
  if call('EXISTS', run_key(run, 'backlog:' .. alias)) == 1 then line_up(alias, run) end
  if call('EXISTS', key('turns', alias)) == 0 then next_turn(alias) end
end

-- For a stream that has nothing more to hand out. Returns whether someone had deleted the entry whose turn it was.
local function restart_turns(alias)
  local runs = call('HKEYS', key('turns', alias))
  if #runs == 0 then return false end
  call('DEL', key('turns', alias))
  for _, run in ipairs(runs) do line_up(alias, run) end
  next_turn(alias)
  return true
end

local function enqueue(message)
  local alias = message.to
  if alias ~= main_inbox(alias) and live_consumers(alias) == 0 then alias = main_inbox(alias) end
  if policy.capped[alias] then
    call('XADD', key('inbox', alias), 'MAXLEN', policy.inbox_cap, '*', 'cxp', message.body)
  elseif call('EXISTS', key('turns', alias)) == 1 then
    call('RPUSH', run_key(message.run, 'backlog:' .. alias), now .. ' ' .. message.body)
    count('backlog:' .. alias, 1)
    line_up(alias, message.run)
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

local function waiting_since(alias)
  local _, newest_held = held(alias)
  local oldest = now
  for _, entry in ipairs(call('XRANGE', key('inbox', alias), '(' .. newest_held, '+', 'COUNT', 100)) do
    local note = read_note(alias, entry[1])
    oldest = math.min(oldest, tonumber(note and note.since or string.match(entry[1], '%d+')))
  end
  for _, run in ipairs(call('ZRANGE', key('by-age', alias), 0, 99)) do
    local item = call('LINDEX', run_key(run, 'backlog:' .. alias), 0)
    if item then oldest = math.min(oldest, tonumber(string.match(item, '%d+'))) end
  end
  return oldest
end

function operations.status(request)
  local main, express = request.alias, request.alias .. EXPRESS
  local age = now - math.min(waiting_since(main), waiting_since(express))
  return { waiting(main) + waiting(express), held(main) + held(express), age, live_consumers(main) }
end

function operations.activity(request)
  local run = request.run
  local pending = call('HLEN', run_key(run, 'delayed'))
  for _, alias in ipairs(request.inboxes) do
    pending = pending + call('LLEN', run_key(run, 'backlog:' .. alias))
    for _, note in ipairs(call('HVALS', key('notes', alias))) do
      if string.match(note, '%S+') == run then pending = pending + 1 end
    end
  end
  return { tonumber(call('HGET', run_key(run, 'clock'), 'worked') or 0), pending }
end
