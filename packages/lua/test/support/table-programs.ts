// Generates Lua programs that build a table, change it, and now and then report its order and its length. Reports are
// rare in some programs and frequent in others, because a table is kept differently once it has been traversed.
import { randomChoices } from "./choices.js";

const NAMES = ["a", "b", "id", "job", "event", "queue", "state", "n", "worker", "expires", "data", "tags"];
const ODD_KEYS = ["true", "false", "0", "-1", "0.5", "-2.25", "1e15", "2^31", "2^26 + 1", "1/0", "''", "'\\0\\255'"];

export function generateTableProgram(seed: number): string {
  const { below, pick, oneOf, several } = randomChoices(seed);
  const range = pick([4, 10, 24, 70]);
  const reportOdds = pick([2, 6, 1000]);

  const index = () => `${1 + below(range)}`;
  const name = () => pick(NAMES.slice(0, range));
  const text = () =>
    oneOf(
      () => `'${name()}'`,
      () => `'k${index()}'`,
      () => `('long '):rep(20) .. ${index()} .. ('.'):rep(50)`,
    );
  const keyKinds = pick([[text], [index], [text, index], [text, index, index, () => pick(ODD_KEYS)]]);
  const key = () => pick(keyKinds)();
  const value = () => pick(["1", "'v'", "false", "one", "one", "nil", "none"]);
  const values = () => several(pick([3, range]), value, ", ");
  const loopKey = () =>
    pick(keyKinds) === text ? "'k' .. i" : pick(["i", "i", "i", "i * 2", "i * 7", "i - 3", "i / 2"]);

  function constructed() {
    const field = () => `${name()} = ${value()}`;
    const keyed = () => `[${key()}] = ${value()}`;
    const items = pick([[field], [field], [value], [keyed], [field, value], [field, keyed, value]]);
    const last = pick(["", "", "", ", id()", `, id(${values()})`]);
    return `{${several(pick([3, range]), () => pick(items)(), ", ")}${last}}`;
  }

  function packedMap() {
    const count = 1 + below(15);
    const pairs = Array.from({ length: count }, () => `${key()}, ${value()}`);
    return `cmsgpack.unpack('\\${0x80 + count}' .. cmsgpack.pack(${pairs}))`;
  }

  const table = () =>
    oneOf(
      () => "{}",
      constructed,
      constructed,
      constructed,
      () => `${constructed()} ${several(4, () => `function t.${name()}() end`, " ")}`,
      () => `(function(...) return ${pick(["arg", "{...}"])} end)(${values()})`,
      () => `cjson.decode('{${several(range, () => `"${name()}${pick(["", index()])}":1`, ",")}}')`,
      () => `cjson.decode('[${several(range, () => pick(["1", "null"]), ",")}]')`,
      () => `cmsgpack.unpack('\\${0x90 + 9}' .. cmsgpack.pack(${Array.from({ length: 9 }, value)}))`,
      packedMap,
    );

  const change = () =>
    oneOf(
      () => `t[${key()}] = ${value()}`,
      () => `t[${key()}] = 1`,
      () => `t[${key()}] = nil`,
      () => `t[${key()}], t[${key()}] = ${value()}, ${value()}`,
      () => `rawset(t, ${key()}, ${value()})`,
      () => `for i = 1, 2 do t.${name()} = ${value()} t.${name()} = ${value()} end`,
      () => `for i = ${index()}, ${index()}, ${pick(["1", "-1", "2"])} do t[${loopKey()}] = ${value()} end`,
      () => `for i = 1, ${below(3 * range)} do local k = ${loopKey()} t[k] = 1 if i % 3 > 0 then t[k] = nil end end`,
      () => {
        const moving = loopKey();
        return `for j = 1, ${below(4 * range)} do local i = j t[${moving}] = 1 i = j - ${index()} t[${moving}] = nil end`;
      },
      () => (keyKinds.includes(index) ? listChange() : `t[${key()}] = 1`),
      () => (keyKinds.includes(index) ? listChange() : `t[${key()}] = nil`),
    );

  const listChange = () =>
    oneOf(
      () => `for i = 1, ${index()} do t[#t + 1] = i end`,
      () => `table.insert(t, ${pick(["", `${index()}, `])}${value()})`,
      () => `log(type((table.remove(t${pick(["", ", 1", `, ${index()}`])}) or nil)))`,
      () => "log(#t)",
      () => "log(select('#', unpack(t)))",
    );

  const traversal = () =>
    oneOf(
      () => "report(t)",
      () => "report(t)",
      // cjson casts a key to a C int, and what becomes of a larger one depends on the processor.
      () => "if table.maxn(t) < 2^31 then log(select(2, pcall(cjson.encode, t))) end",
      () => "log(cmsgpack.pack(t))",
      () => `log(tostring(select(2, pcall(next, t, ${key()})) or nil))`,
      () => `for i = 1, ${below(4)} do local k = next(t) if k ~= nil then log(k) t[k] = nil end end`,
      () => `local n = 0 for k in pairs(t) do n = n + 1 log(k) if n % ${1 + below(3)} == 0 then t[k] = nil end end`,
      () =>
        `local n = 0 for k in pairs(t) do n = n + 1 log(k) if n < 6 then t[${loopKey().replace("i", "n")}] = 1 end end`,
      () => `table.foreach(t, function(k) log(k) t[${key()}] = 1 end)`,
      () => "local copy = {} for k, v in pairs(t) do copy[k] = v end t = copy",
      () => `setmetatable(t, {__newindex = ${pick(["id", "rawset", "nil"])}})`,
    );

  const statement = () => `do ${below(reportOdds) ? change() : traversal()} end`;

  // Redis's collector forgets removed string keys, at moments that no script can foresee.
  return `collectgarbage('stop')
    local out, one, none = {}, 1, nil
    local function id(...) return ... end
    local function log(x) out[#out + 1] = tostring(x):gsub('^function.*', 'function'):gsub('^userdata.*', 'null') end
    local function report(t) log('#' .. #t) for k in pairs(t) do log(k) end end
    ${several(3, () => `do local t = ${table()}\n${several(pick([2, 8, 30]), statement, "\n")}\nreport(t) end`, "\n")}
    collectgarbage('restart')
    return table.concat(out, ' ')`;
}
