-- Taking messages out of an inbox. `me` is a consumer's request: its alias, its name and what it wants.

-- The milliseconds since the consumer took or renewed the entry, or nil if it does not hold it.
local function held_for(me, entry)
  local pending = call('XPENDING', key('inbox', me.alias), GROUP, entry, entry, 1, me.name)[1]
  return pending and pending[3]
end

local function remove(alias, entry)
  call('XACK', key('inbox', alias), GROUP, entry)
  call('XDEL', key('inbox', alias), entry)
  call('HDEL', key('notes', alias), entry)
end

-- An entry without a cxp field is kept as its words, for the dead letters.
local function body_of(fields)
  for index = 1, #fields, 2 do
    if fields[index] == 'cxp' then return fields[index + 1] end
  end
  return table.concat(fields, ' ')
end

local function read_body(alias, entry)
  local found = call('XRANGE', key('inbox', alias), entry, entry)[1]
  return found and body_of(found[2])
end

-- Appending the entry anew wakes the other consumers, and costs no attempt.
local function release(alias, entry)
  local body = read_body(alias, entry)
  if body then append(alias, body, read_note(alias, entry)) end
  remove(alias, entry)
end

local settlements = {}

function settlements.admit(_, settlement)
  submit(settlement.message, '')
end

function settlements.commit(_, settlement)
  if settlement.state then
    call('HSET', run_key(settlement.run, 'state'), 'version', settlement.version + 1, 'data', attachment(settlement.state))
  end
  for _, message in ipairs(settlement.messages) do deliver(message) end
  for _, later in ipairs(settlement.delayed) do schedule(later.message, later.delay, 'first') end
  if settlement.finished then finish(settlement.run) end
end

function settlements.retry(_, settlement)
  schedule(settlement.message, settlement.delay, 'retry')
  count('retries', 1)
end

function settlements.dead_letter(me, settlement)
  call('XADD', key('dead'), 'MAXLEN', policy.dead_letter_limit, '*', 'inbox', main_inbox(me.alias),
    'reason', settlement.reason, 'run', settlement.run or '', 'data', read_body(me.alias, settlement.entry) or '')
  count('dead_letters', 1)
  if settlement.notice then deliver(settlement.notice) end
end

-- Returns false if the handler worked from an outdated state, and must run again.
local function settle(me, settlement)
  local elapsed = held_for(me, settlement.entry)
  if not elapsed then return true end
  if not (settlement.run and is_stopped(settlement.run, me.cancellable)) then
    if settlement.state and tonumber(call('HGET', run_key(settlement.run, 'state'), 'version') or 0) ~= settlement.version then
      return false
    end
    if settlement.run and me.cancellable then count_work(settlement.run, elapsed) end
    settlements[settlement.kind](me, settlement)
  end
  remove(me.alias, settlement.entry)
  return true
end

local function dismiss(alias, name)
  if #call('XPENDING', key('inbox', alias), GROUP, '-', '+', 1, name) > 0 then return end
  call('XGROUP', 'DELCONSUMER', key('inbox', alias), GROUP, name)
  call('ZREM', key('consumers', alias), name)
end

-- Renews the hold on each entry. Returns those whose handlers should stop.
local function beat(me)
  local lost = {}
  for _, entry in ipairs(me.holding) do
    local note, elapsed = read_note(me.alias, entry), held_for(me, entry)
    if not elapsed then
      lost[#lost + 1] = entry
    elseif note and is_stopped(note.run, me.cancellable) then
      remove(me.alias, entry)
      lost[#lost + 1] = entry
    else
      if note and me.cancellable then count_work(note.run, elapsed) end
      call('XCLAIM', key('inbox', me.alias), GROUP, me.name, 0, entry, 'JUSTID')
    end
  end
  call('ZADD', key('consumers', me.alias), now, me.name)
  for _, name in ipairs(call('ZRANGEBYSCORE', key('consumers', me.alias), '-inf', now - policy.reclaim_after)) do
    dismiss(me.alias, name)
  end
  return lost
end

-- Hands back what Redis gave this consumer in a reply that never arrived.
local function release_unknown(me)
  local known = {}
  for _, entry in ipairs(me.holding) do known[entry] = true end
  for _, pending in ipairs(call('XPENDING', key('inbox', me.alias), GROUP, '-', '+', 1000000, me.name)) do
    if not known[pending[1]] then release(me.alias, pending[1]) end
  end
end

-- A delivery is {entry, body, losses}; losses is -1 for a bare XADD.
local function reclaim(me)
  local inbox = key('inbox', me.alias)
  local stale = call('XPENDING', inbox, GROUP, 'IDLE', policy.reclaim_after, '-', '+', 1)[1]
  if not stale then return nil end
  local entry = stale[1]
  local body, note = read_body(me.alias, entry), read_note(me.alias, entry)
  if not body or note and is_stopped(note.run, me.cancellable) then return remove(me.alias, entry) end
  call('XCLAIM', inbox, GROUP, me.name, 0, entry, 'JUSTID')
  if not note then return { entry, body, -1 } end
  note.losses = note.losses + 1
  write_note(me.alias, entry, note)
  count('retries', 1)
  return { entry, body, note.losses }
end

-- Returns the deliveries, and whether the inbox has nothing more.
local function take(me)
  local reclaimed = me.reclaim and reclaim(me)
  if reclaimed then return { reclaimed }, false end
  local deliveries = {}
  -- Bounded, so that dropping a cancelled run's backlog never holds up the server.
  for _ = 1, me.room + 100 do
    local reply = call('XREADGROUP', 'GROUP', GROUP, me.name, 'COUNT', 1, 'STREAMS', key('inbox', me.alias), '>')
    if not reply or #reply == 0 then return deliveries, not restart_turns(me.alias) end
    local entry, fields = unpack(reply[1][2][1])
    local note = read_note(me.alias, entry)
    if note then pass_turn(me.alias, note.run, entry) end
    if note and is_stopped(note.run, me.cancellable) then
      remove(me.alias, entry)
    else
      deliveries[#deliveries + 1] = { entry, body_of(fields), note and note.losses or -1 }
      if #deliveries == me.room or note and note.losses > 0 then break end
    end
  end
  return deliveries, false
end

-- All that a consumer has to say and to ask, in one round trip.
function operations.exchange(me)
  -- A full Redis lets a script go on once it has written. Consumers must, since finishing runs is what frees memory.
  call('DEL', key('nothing'))
  if me.rejoin then
    redis.pcall('XGROUP', 'CREATE', key('inbox', me.alias), GROUP, 0, 'MKSTREAM')
    release_unknown(me)
  end
  local lost = me.holding and beat(me) or {}
  local conflicts = {}
  for _, settlement in ipairs(me.settlements) do
    if not settle(me, settlement) then conflicts[#conflicts + 1] = settlement.entry end
  end
  local next_due = deliver_due()
  local deliveries, cursor = {}, ''
  me.room = me.room - #conflicts
  if me.room > 0 and not (me.alone and #conflicts > 0) then
    local exhausted
    deliveries, exhausted = take(me)
    if exhausted then cursor = select(2, held(me.alias)) end
  end
  return { lost, conflicts, deliveries, cursor, next_due }
end

function operations.leave(me)
  for _, settlement in ipairs(me.settlements) do settle(me, settlement) end
  me.holding = {}
  release_unknown(me)
  dismiss(me.alias, me.name)
end

function operations.release_all(request)
  local total = held(request.alias)
  if total > 0 then
    for _, pending in ipairs(call('XPENDING', key('inbox', request.alias), GROUP, '-', '+', total)) do
      release(request.alias, pending[1])
    end
  end
  for _, name in ipairs(call('ZRANGE', key('consumers', request.alias), 0, -1)) do dismiss(request.alias, name) end
end
