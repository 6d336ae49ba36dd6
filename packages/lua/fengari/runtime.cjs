// The build gives this to fengari's parser and code generator in place of its lexer and its virtual machine, under the
// names that they call. Here a string is a JavaScript string and a table is a Map. fengari's own are arrays of bytes and
// Lua tables, which are slow until V8 has optimised their code.

const ADD = 0;
const SUBTRACT = 1;
const MULTIPLY = 2;
const NEGATE = 12;

/** Tokens as src/compiler/lexer.ts gives them. Those that only Lua 5.3 has are left undefined, so none ever matches. */
const RESERVED = {
  TK_AND: "and",
  TK_BREAK: "break",
  TK_DO: "do",
  TK_ELSE: "else",
  TK_ELSEIF: "elseif",
  TK_END: "end",
  TK_FALSE: "false",
  TK_FOR: "for",
  TK_FUNCTION: "function",
  TK_IF: "if",
  TK_IN: "in",
  TK_LOCAL: "local",
  TK_NIL: "nil",
  TK_NOT: "not",
  TK_OR: "or",
  TK_REPEAT: "repeat",
  TK_RETURN: "return",
  TK_THEN: "then",
  TK_TRUE: "true",
  TK_UNTIL: "until",
  TK_WHILE: "while",
  TK_CONCAT: "..",
  TK_DOTS: "...",
  TK_EQ: "==",
  TK_GE: ">=",
  TK_LE: "<=",
  TK_NE: "~=",
  TK_EOS: "<eof>",
  TK_FLT: "<number>",
  TK_NAME: "<name>",
  TK_STRING: "<string>",
};

class LexState {
  constructor(lexer, globalsName, dyd, instructionsMax) {
    this.lexer = lexer;
    this.envn = globalsName;
    this.dyd = dyd;
    this.L = { nCcalls: 0, instructionsLeft: instructionsMax };
    this.h = new Map();
    this.fs = null;
    this.t = { token: 0, seminfo: { ts: "", r: "" } };
    /** The token after `t`, if the parser has looked ahead. */
    this.ahead = undefined;
    this.linenumber = this.lastline = 1;
  }
}

function luaX_next(ls) {
  const { lexer, t } = ls;
  ls.lastline = ls.linenumber;
  t.token = ls.ahead ?? lexer.next();
  t.seminfo.ts = t.seminfo.r = lexer.value;
  ls.ahead = undefined;
  ls.linenumber = lexer.line;
}

function luaX_lookahead(ls) {
  ls.ahead = ls.lexer.next();
  ls.linenumber = ls.lexer.line;
  return ls.ahead;
}

class Proto {
  constructor() {
    this.code = [];
    this.lineinfo = [];
    this.k = [];
    this.p = [];
    this.upvalues = [];
    this.locvars = [];
    this.constructors = undefined;
    this.numparams = this.maxstacksize = this.linedefined = this.lastlinedefined = 0;
    this.is_vararg = false;
    this.source = undefined;
  }
}

/** A constant. Its value alone tells its type, since Lua 5.1 has no integers. */
class TValue {
  constructor(_type, value) {
    this.value = value;
  }
}

/** Folds an operation on two numerals. The patch leaves `%` and `^` to the runtime. */
function luaO_arith(_state, operator, { value: a }, { value: b }, result) {
  if (operator === ADD) result.value = a + b;
  else if (operator === SUBTRACT) result.value = a - b;
  else if (operator === MULTIPLY) result.value = a * b;
  else result.value = operator === NEGATE ? -a : a / b;
}

/** Rounds a table's size up to a byte, with five bits of exponent and three of mantissa. */
function luaO_int2fb(size) {
  const exponent = Math.max(0, Math.ceil(Math.log2(size / 15)));
  return 8 * exponent + Math.ceil(size / 2 ** exponent);
}

module.exports = {
  LUA_MULTRET: -1,
  LUA_OPADD: ADD,
  LUA_OPMOD: 3,
  LUA_OPDIV: 5,
  LUA_OPUNM: NEGATE,
  constant_types: {},
  RESERVED,
  LexState,
  LocVar: class {},
  Proto,
  TValue,
  luaO_arith,
  luaO_int2fb,
  luaO_pushfstring: (_state, format, ...values) => format.replace(/%[sd]/g, () => values.shift()),
  luaS_newliteral: (_state, text) => text,
  luaX_lookahead,
  luaX_newstring: (_state, text) => text,
  luaX_next,
  luaX_syntaxerror: (ls, message) => ls.lexer.fail(message, ls.t.token),
  luaX_token2str: (ls, token) => ls.lexer.show(token),
  to_luastring: (text) => text,
};
