// The Lua scripts that are measured, each with an argument and the reply that it must first give.

export const STOCK = {
  source: `local left = tonumber(redis.call('GET', KEYS[1]) or 1000000)
    if left < tonumber(ARGV[1]) then return 0 end
    redis.call('SET', KEYS[1], left - ARGV[1])
    return 1`,
  argument: "1",
  reply: "1",
};

export const TOKEN_BUCKET = {
  source: `local now, rate, burst = tonumber(ARGV[1]), 0.01, 100
    local state = redis.call('HMGET', KEYS[1], 'tokens', 'at')
    local tokens = math.min(burst, (tonumber(state[1]) or burst) + (now - (tonumber(state[2]) or now)) * rate)
    local allowed = tokens >= 1
    if allowed then tokens = tokens - 1 end
    redis.call('HSET', KEYS[1], 'tokens', tokens, 'at', now)
    redis.call('PEXPIRE', KEYS[1], 60000)
    return {allowed and 1 or 0, math.floor(tokens)}`,
  argument: "1700000000000",
  reply: "1,99",
};

export const JSON_CART = {
  source: `local cart, total = cjson.decode(ARGV[1]), 0
    for _, item in ipairs(cart.items) do total = total + item.price * item.count end
    cart.total = total
    redis.call('SET', KEYS[1], cjson.encode(cart))
    return total`,
  argument: JSON.stringify({
    items: Array.from({ length: 8 }, (_, i) => ({ sku: `sku-${i}`, price: 100 + i, count: 2 })),
  }),
  reply: "1656",
};

export const RANKING = {
  source: `local rows, top = {}, {}
    for i = 1, tonumber(ARGV[1]) do rows[i] = {name = 'user:' .. i, score = i * 7919 % 1009} end
    table.sort(rows, function(a, b) return a.score > b.score end)
    for i = 1, 3 do top[i] = string.format('%s=%d', rows[i].name, rows[i].score) end
    return table.concat(top, ',')`,
  argument: "100",
  reply: "user:33=1005,user:66=1001,user:99=997",
};

/** A rate limiter that keeps each of the last second's requests in a sorted set. The argument is the limit. */
export const SLIDING_WINDOW = {
  source: `local time = redis.call('TIME')
    local now = time[1] * 1000000 + time[2]
    redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - 1000000)
    local count = redis.call('ZCARD', KEYS[1])
    if count >= tonumber(ARGV[1]) then return 0 end
    redis.call('ZADD', KEYS[1], now, time[1] .. ':' .. time[2] .. ':' .. count)
    redis.call('PEXPIRE', KEYS[1], 1000)
    return 1`,
  argument: "100",
  reply: "1",
};

/** Defines 180 functions in a table on each call, as qless does, and runs one. */
export const LIBRARY = {
  source: `local Jobs = {} ${Array.from(
    { length: 180 },
    (_, i) => `function Jobs.step${i}(key, text)
      local job = cjson.decode(text)
      if job.weight == nil then error('step${i} needs a weight') end
      redis.call('SADD', 'owners', job.owner)
      return redis.call('HINCRBY', key, 'step${i}', job.weight)
    end`,
  ).join("\n")} return Jobs.step90(KEYS[1], ARGV[1])`,
  argument: JSON.stringify({ owner: "a", weight: 2 }),
  reply: "2",
};

/** About 40 KB in the manner of a job queue's scripts: many helpers, of which one call uses a few. */
export const LARGE_SOURCE = `${Array.from(
  { length: 96 },
  (_, i) => `local function step${i}(key, options)
  local count = tonumber(redis.call('HGET', key, 'count:${i}') or 0)
  if options.limit and count >= options.limit then return {err = 'limit ${i} reached'} end
  for position, name in ipairs(options.fields or {}) do
    if name ~= '' then redis.call('HSET', key, name .. ':' .. position, count + ${i}) end
  end
  return math.floor(count / 2) + #key, string.format('%s:%d', key, count)
end
`,
).join("")}return step1(KEYS[1], {}) + step50(KEYS[1], {})`;
