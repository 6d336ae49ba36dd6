// Generates Lua programs from a seed. They always end, and avoid what C leaves to the platform: the sign of NaN and
// of a zero constant, the last bits of an inexact % or ^, and casts out of range.
import { randomChoices } from "./choices.js";

const NUMBERS = [
  "0",
  "1",
  "2",
  "3",
  "7",
  "10",
  "255",
  "0.5",
  "0.1",
  "2.675",
  "1e3",
  "0x10",
  "1712345678901",
  "1e15",
  "1e-5",
];
const STRINGS = [
  "''",
  "'a'",
  "'abc'",
  "'10'",
  "' 0x1F '",
  "'a,b,,c'",
  "'key:12.5'",
  "'f(a(b)c)'",
  "'A b\\0c\\200'",
  "[[x]=]y]]",
];
const PATTERN_ATOMS = [
  "a",
  "b",
  ",",
  ".",
  "%a",
  "%d",
  "%w",
  "%s",
  "%p",
  "%W",
  "%z",
  "[a-c]",
  "[^,]",
  "[%d.]",
  "%(",
  "[]a]",
];
const PATTERN_EXTRAS = ["()", "%b()", "%f[%w]", "%f[%W]", "%1", "(", ")", "[", "$", "^"];

export function generateProgram(seed: number): string {
  const { below, pick, oneOf, several } = randomChoices(seed);

  let nameCount = 0;
  let variables = { number: ["n"], string: ["s"], any: ["v"], list: ["t"], function: ["id"] };
  let context = { isInLoop: false, hasVarargs: false, canYield: false };

  function declare(kind) {
    const name = `x${nameCount++}`;
    variables = { ...variables, [kind]: [...variables[kind], name] };
    return name;
  }

  function scoped(changes, make) {
    const saved = [variables, context];
    context = { ...context, ...changes };
    const text = make();
    [variables, context] = saved;
    return text;
  }

  const small = () => `${below(9) - 3}`;
  const whole = (depth) => `whole(${number(depth)})`;

  function number(depth) {
    if (depth <= 0) return pick(below(2) ? NUMBERS : variables.number);
    const inner = () => number(depth - 1 - below(2));
    return oneOf(
      () => `(${inner()} ${pick(["+", "-"])} ${inner()})`,
      () => `sane(${pick(variables.number)} ${pick(["*", "/"])} ${inner()})`,
      () => `(${whole(depth - 1)} % ${pick(["3", "-7", "16"])})`,
      () => `sane(-${pick(variables.number)})`,
      () => `#${below(2) ? `(${string(depth - 1)})` : pick(variables.list)}`,
      () => `sane(math.${pick(["floor", "ceil", "abs", "sqrt"])}(${inner()}))`,
      () => `math.${pick(["max", "min"])}(${several(3, inner, ", ")})`,
      () => `(tonumber(${string(depth - 1)}) or ${inner()})`,
      () => `(${condition(depth - 1)} and ${inner()} or ${inner()})`,
      () =>
        `bit.${pick(["band", "bor", "bxor", "lshift", "rshift", "arshift", "rol"])}(${whole(0)}, ${whole(depth - 1)})`,
      () => `select('#', ${values(depth - 1)})`,
    );
  }

  function pattern() {
    const piece = () => (below(8) ? pick(PATTERN_ATOMS) + pick(["", "", "*", "+", "-", "?"]) : pick(PATTERN_EXTRAS));
    const part = () => (below(3) ? piece() : `(${several(2, piece, "")})`);
    return `'${pick(["", "", "", "^"])}${several(3, part, "")}${pick(["", "", "", "$"])}'`;
  }

  function format(depth) {
    const modifiers =
      pick(["", "", "-", "+", "0", "#", " ", "+0"]) + pick(["", "", "8", "20"]) + pick(["", ".0", ".2", ".14"]);
    return oneOf(
      () => `string.format('<%${modifiers}${pick(["e", "f", "g", "E", "G"])}>', ${number(depth)})`,
      () => `string.format('%${modifiers}d %%', ${whole(depth)})`,
      () => `string.format('%${modifiers}${pick(["x", "X", "o"])}', math.abs(${whole(depth)}))`,
      () => `string.format('%${pick(["", "5", "-5", ".2"])}s|%q', ${string(depth)}, ${string(0)})`,
    );
  }

  function string(depth) {
    if (depth <= 0) return pick(below(2) ? STRINGS : variables.string);
    const inner = () => string(depth - 1 - below(2));
    return oneOf(
      () => `(${inner()} .. ${several(2, () => (below(2) ? inner() : number(depth - 1)), " .. ")}):sub(1, 40)`,
      () => `string.sub(${inner()}, ${small()}, ${small()})`,
      () => `(${inner()}):${pick(["upper()", "lower()", "reverse()", "rep(2):sub(-40)"])}`,
      () => `tostring(${below(2) ? number(depth - 1) : condition(depth - 1)})`,
      () => `type((${any(depth - 1)}))`,
      () => `table.concat(${pick(variables.list)}, ','):sub(1, 40)`,
      () => `${format(depth - 1)}:sub(1, 60)`,
    );
  }

  function condition(depth) {
    const comparison = pick(["<", "<=", ">", ">=", "==", "~="]);
    if (depth <= 0) return `(${number(0)} ${comparison} ${number(0)})`;
    const inner = () => (below(3) ? condition(depth - 1) : any(depth - 1));
    return oneOf(
      () => `(${number(depth)} ${comparison} ${number(depth - 1)})`,
      () => `(${string(depth - 1)} ${comparison} ${string(depth - 1)})`,
      () => `(${any(depth - 1)} == ${any(0)})`,
      () => `(not (${inner()} ${pick(["and", "or"])} ${inner()} ${pick(["and", "or"])} ${inner()}))`,
    );
  }

  function any(depth) {
    if (depth <= 0) return pick([...variables.any, "nil", "false", "true", number(0), string(0)]);
    const inner = () => any(depth - 1 - below(2));
    return oneOf(
      () => number(depth),
      () => string(depth),
      () => condition(depth),
      () => `(${inner()} ${pick(["and", "or"])} ${inner()} ${pick(["and", "or"])} ${inner()})`,
      () => `${pick(variables.list)}[${small()}]`,
      () => `({a = ${inner()}, b = ${inner()}, ${values(depth - 1)}})${pick([".a", ".b", "[1]", "[2]"])}`,
      () => `#{${values(depth - 1)}}`,
      () => multiple(depth - 1),
    );
  }

  function multiple(depth) {
    const inner = () => (depth > 0 ? values(depth - 1) : any(0));
    const replacement = () => pick(["'<%0>'", "'%1%%'", "{a = 1, b = false}", "string.upper", "id"]);
    return oneOf(
      () => `${pick(variables.function)}(${inner()})`,
      () => (context.hasVarargs ? "..." : `id(${inner()})`),
      () => (context.canYield ? `coroutine.yield(${inner()})` : "id()"),
      () => `unpack(${pick(variables.list)}, 1, ${below(4)})`,
      () => `select(${1 + below(2)}, ${inner()})`,
      () => `pcall(string.${pick(["find", "match"])}, ${string(depth)}, ${pattern()}, ${small()})`,
      () => `pcall(string.gsub, ${string(depth)}, ${pattern()}, ${replacement()})`,
      () => `pcall(function() return ${pick(variables.any)} ${pick(["+ 1", ".. 'x'", ".x.y", "< 1", "()"])} end)`,
      () => `cjson.decode(cjson.encode({${number(depth)}, k = ${string(depth)}})).k`,
      () => `cmsgpack.unpack(cmsgpack.pack(${any(0)}, ${inner()}))`,
    );
  }

  const values = (depth) => several(3, () => any(depth), ", ") + (below(3) ? "" : `, ${multiple(depth)}`);

  function block(depth, changes = {}, opening = () => "") {
    return scoped(changes, () => {
      const text = `${opening()}\n${several(4, () => statement(depth - 1), ";\n")};\n`;
      return text + (context.isInLoop && below(6) === 0 ? "break\n" : "");
    });
  }

  function closure(depth, canYield = false) {
    const hasVarargs = below(2) === 0;
    return scoped({ isInLoop: false, hasVarargs, canYield }, () => {
      const parameters = `${declare("any")}, ${declare("any")}${hasVarargs ? ", ..." : ""}`;
      const result = below(3) ? values(1) : multiple(1);
      return `function(${parameters}) if spent() then return end ${block(depth)} return ${result} end`;
    });
  }

  function loop(depth) {
    const body = (opening) => block(depth, { isInLoop: true }, opening);
    const counter = `c${nameCount++}`;
    const list = `{unpack(${pick(variables.list)}, 1, 3)}`;
    return oneOf(
      () =>
        `for ${body(() => `${declare("number")} = ${pick(["1, 3", "3, 1, -1", "0, 1, 0.5", "1, 0", "'1', 2"])} do`)} end`,
      () =>
        `for ${body(() => `${declare("number")}, ${declare("number")} in ${pick(["ipairs", "pairs"])}(${list}) do`)} end`,
      () => `for ${body(() => `${declare("string")} in ('a,b c'):gmatch('%w') do`)} end`,
      () =>
        `local ${counter} = 0 while ${counter} < 3 and ${condition(1)} do ${counter} = ${counter} + 1 ${body()} end`,
      () =>
        `local ${counter} = 0 repeat ${counter} = ${counter} + 1 local last = ${counter} > 2 ${body()} until last or ${condition(1)}`,
    );
  }

  function local(kind, value) {
    return `local ${declare(kind)} = ${value}`;
  }

  function statement(depth) {
    const list = pick(variables.list);
    if (depth <= 0 || below(2)) {
      return oneOf(
        () => `log(${values(2)})`,
        () => `log(${values(1)})`,
        () => local("number", number(2)),
        () => local("string", string(2)),
        () => local("list", `{${several(5, () => number(1), ", ")}}`),
        () => `${local("any", values(1))}`,
        () => `${pick(variables.number)} = ${number(2)}`,
        () => `${pick(variables.string)} = ${string(2)}`,
        () => `${pick(variables.any)}, ${pick(variables.any)} = ${values(1)}`,
        () => `table.insert(${list}, ${pick(["", "1, "])}${number(1)})`,
        () => `log(table.remove(${list}${pick(["", ", 1"])}))`,
        () => `table.sort(${list}${pick(["", ", function(a, b) return whole(a) % 3 > whole(b) % 3 end"])})`,
      );
    }
    return oneOf(
      () => `if ${condition(2)} then ${block(depth)} end`,
      () => `if ${any(1)} then ${block(depth)} elseif ${condition(1)} then ${block(depth)} else ${block(depth)} end`,
      () => `do ${block(depth)} end`,
      () => loop(depth),
      () => loop(depth),
      () => local("function", closure(depth)),
      () => `local function ${declare("function")}${closure(depth).slice("function".length)}`,
      () => `later[#later + 1] = ${closure(depth)}`,
      () =>
        `do local co = coroutine.create(${closure(depth, true)}) for i = 1, 3 do log(coroutine.resume(co, i, ${any(0)})) end end`,
    );
  }

  return `local out, later, calls = {}, {}, 0
    local function id(...) return ... end
    local function log(...) if #out < 200 then out[#out + 1] = {n = select('#', ...), ...} end end
    local function spent() calls = calls + 1 return calls > 60 end
    local function sane(x) return x == x and x ~= 0 and math.abs(x) < 1e18 and x or 1 end
    local function whole(x) return math.floor(math.fmod(x, 1e9)) + 0 end
    local n, s, v, t = 5, 'seed', nil, {3, 1, 2}
    ${several(8, () => statement(3), ";\n")};
    for i = 1, #later do log(later[i](i)) end
    return out, n, s, v, t`;
}
