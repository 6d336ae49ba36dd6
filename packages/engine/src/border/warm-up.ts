// V8 compiles each function when it is first called, which is half of what a fresh server's first scripts cost. A host
// with time to spare has that done ahead, on an engine that is then thrown away.
import { NO_CONNECTION } from "../base/protocol/connection.js";
import type { Reply } from "../base/protocol/reply.js";
import type { Host } from "../lane/dispatch/host.js";
import { createLane } from "./create-lane.js";
import { newSettings } from "./options.js";

/** It has most of Lua's grammar, and the commonest commands of each data type. */
const SAMPLE = `
--[[ Comments of both kinds. ]] -- And the other.
local call, count = redis.call, 0
local function note(kind, ...)
  count = count + 1
  return call("XADD", "events", "MAXLEN", "~", 100, "*", "kind", kind, ...)
end
local function total(list)
  local sum = 0
  for _, text in ipairs(list) do sum = sum + (tonumber(text) or 0) * 2 end
  for i = 1, #list do if not list[i] or i % 2 == 0 and sum > 1 then break end end
  while sum >= 1 do sum = math.floor(sum / 2) - 1 end
  return sum, -sum
end
local options = cmsgpack.unpack(cmsgpack.pack(cjson.decode(cjson.encode({ name = ARGV[1], sizes = { 1, 2.5, true } }))))
for name, value in pairs(options) do options[name] = type(value) == "table" and #value or tostring(value) end

call("SET", KEYS[1], call("INCR", "id"), "PX", 1000)
call("HSET", "hash", "name", options.name, "size", options["sizes"])
call("HINCRBY", "hash", "size", 1)
call("LPUSH", "list", call("GET", KEYS[1]), call("HGET", "hash", "size"))
call("RPOPLPUSH", "list", "other")
call("SADD", "set", unpack(call("HGETALL", "hash")))
call("ZADD", "sorted", 1.5, "a:" .. count, 2, string.sub(options.name, 1, 2))
if call("EXISTS", "hash") ~= 1 then error("lost") elseif count < 0 then return nil else note("seen", "at", 1) end
table.insert(options, total(call("ZRANGEBYSCORE", "sorted", 0, "+inf", "LIMIT", 0, 1)))
call("ZPOPMIN", "sorted")
call("PEXPIRE", "set", 1000)
return { call("HMGET", "hash", "name"), call("LLEN", "list"), call("LREM", "list", -1, "x"), call("DEL", "set"), count }`;

const REQUESTS = [["HELLO", "3"], ["INFO"], ["EVAL", SAMPLE, "1", "key", "sample"]];

/** Returns the sample's replies. */
export function warmUp({ clock, memory }: Pick<Host, "clock" | "memory">): Reply[] {
  const replies: Reply[] = [];
  const lane = createLane({ clock, memory, random: () => 0.5, log() {}, isServer: true }, newSettings());
  lane.shared.journal.isRecording = true;
  const client = lane.connect({ ...NO_CONNECTION, send: (reply) => replies.push(reply) });
  for (const [name, ...args] of REQUESTS) lane.execute(client, name, args);
  return replies;
}
