import { compile, Environment, LuaError, LuaTable, run, standardLibrary } from "../../src/index.js";

export const environment = new Environment(standardLibrary());
const setArgv = environment.variable("ARGV");

/** Tables come back as arrays. */
const plain = (value) => (value instanceof LuaTable ? value.sequence().map(plain) : value);

export function evaluate(source, { argv = [], interrupt = () => {}, memoryBytesMax = 2 ** 28 } = {}) {
  setArgv(new LuaTable(argv));
  return plain(run(compile(source, "@user_script"), [], environment, { interrupt, memoryBytesMax }));
}

/** The error that a script ends with. */
export function failure(source, options?) {
  try {
    evaluate(source, options);
  } catch (thrown) {
    if (thrown instanceof LuaError) return thrown;
    throw thrown;
  }
  throw new Error(`no error from: ${source}`);
}

/** Runs the program in ARGV[1] and writes out all that it returns, or its error. Redis runs this too. */
export const SHOW_OUTCOME = `
  local function show(value, depth)
    local kind = type(value)
    if kind == 'string' then return '"' .. value:gsub('[^ -~]', function(c) return '\\\\' .. c:byte() end) .. '"' end
    if kind == 'number' then return value ~= value and 'nan' or string.format('%.17g', value) end
    if kind == 'nil' or kind == 'boolean' then return tostring(value) end
    if kind ~= 'table' or depth > 4 then return kind end
    local parts = {}
    for key, item in pairs(value) do parts[#parts + 1] = show(key, depth + 1) .. '=' .. show(item, depth + 1) end
    table.sort(parts)
    return '{' .. table.concat(parts, ' ') .. '}'
  end
  local function showAll(...)
    local parts = {}
    for i = 1, select('#', ...) do parts[i] = show((select(i, ...)), 0) end
    return table.concat(parts, ', ')
  end
  local program, message = loadstring(ARGV[1], '=program')
  return program and showAll(pcall(program)) or 'refused: ' .. show(message)`;

const showOutcome = compile(SHOW_OUTCOME, "@user_script");

export function outcomeOf(program) {
  setArgv(new LuaTable([program]));
  return run(showOutcome, [], environment, { interrupt() {}, memoryBytesMax: 2 ** 28 });
}
