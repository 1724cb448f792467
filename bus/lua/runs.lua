-- A run's log, state and retention.

local RUN_PARTS = { 'log', 'seen', 'state', 'blobs', 'cancelled', 'clock' }

local function is_finished(run)
  return call('EXISTS', run_key(run, 'finished')) == 1
end

local function is_stopped(run, cancellable)
  if not cancellable then return is_finished(run) end
  return call('EXISTS', run_key(run, 'finished'), run_key(run, 'cancelled')) > 0
end

local function begin(run)
  call('ZADD', key('runs'), call('HINCRBY', key('counters'), 'runs', 1), run)
  call('PERSIST', run_key(run, 'blobs'))
  call('PERSIST', run_key(run, 'cancelled'))
end

-- Logs a message. Returns false if its run has seen that id.
local function record(message)
  if call('SADD', run_key(message.run, 'seen'), message.id) == 0 then return false end
  local log = run_key(message.run, 'log')
  local position = call('XLEN', log) + 1
  if position == 1 then begin(message.run) end
  call('XADD', log, position .. '-0', 'cxp', message.body)
  return true
end

-- Counts the last `elapsed` milliseconds as work on the run. Time in which several handlers worked counts once.
local function count_work(run, elapsed)
  local worked, counted_until = unpack(call('HMGET', run_key(run, 'clock'), 'worked', 'until'))
  -- A longer silence was an outage.
  local added = math.min(elapsed, policy.reclaim_after, now - (counted_until or 0))
  if added > 0 then call('HSET', run_key(run, 'clock'), 'worked', (worked or 0) + added, 'until', now) end
end

local function forget_expired_runs()
  for _, run in ipairs(call('ZRANGEBYSCORE', key('expiries'), '-inf', now)) do
    call('ZREM', key('runs'), run)
    call('ZREM', key('expiries'), run)
  end
end

local function discard_delayed(run)
  for _, ticket in ipairs(call('HKEYS', run_key(run, 'delayed'))) do
    call('ZREM', key('delayed'), ticket)
  end
  call('DEL', run_key(run, 'delayed'))
end

local function finish(run)
  discard_delayed(run)
  for _, part in ipairs(RUN_PARTS) do
    call('PEXPIRE', run_key(run, part), policy.keep_for)
  end
  call('SET', run_key(run, 'finished'), 1, 'PX', policy.keep_for + policy.marker_for)
  call('ZADD', key('expiries'), now + policy.keep_for, run)
  forget_expired_runs()
end

-- What is written for a run that has ended, or may never begin, must not stay for ever.
local function expire_unless_active(run, part)
  if is_finished(run) or not call('ZSCORE', key('runs'), run) then
    call('PEXPIRE', run_key(run, part), policy.keep_for)
  end
end

function operations.runs()
  forget_expired_runs()
  return call('ZREVRANGE', key('runs'), 0, -1)
end

function operations.put_blob(request)
  call('HSET', run_key(request.run, 'blobs'), request.digest, attachment(1))
  expire_unless_active(request.run, 'blobs')
end

function operations.cancel(request)
  call('SET', run_key(request.run, 'cancelled'), 1)
  expire_unless_active(request.run, 'cancelled')
end

function operations.restore(request)
  local state = run_key(request.run, 'state')
  if call('EXISTS', state) == 1 and not is_finished(request.run) then return 0 end
  call('DEL', run_key(request.run, 'finished'))
  call('ZREM', key('expiries'), request.run)
  call('HINCRBY', state, 'version', 1)
  call('HSET', state, 'data', attachment(1))
  for _, message in ipairs(request.log) do record(message) end
  for _, part in ipairs(RUN_PARTS) do call('PERSIST', run_key(request.run, part)) end
  if not call('ZSCORE', key('runs'), request.run) then begin(request.run) end
  return 1
end

function operations.remember(request)
  local texts, order = key('history', request.session), key('history-order', request.session)
  if call('HSETNX', texts, request.key, attachment(1)) == 0 then return end
  if call('RPUSH', order, request.key) > policy.history_limit then
    call('HDEL', texts, call('LPOP', order))
  end
  call('PEXPIRE', texts, policy.keep_for)
  call('PEXPIRE', order, policy.keep_for)
end

function operations.history(request)
  local texts = {}
  for index, name in ipairs(call('LRANGE', key('history-order', request.session), 0, -1)) do
    texts[index] = call('HGET', key('history', request.session), name)
  end
  return texts
end
