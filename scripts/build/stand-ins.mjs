// `onelane/ioredis` and `onelane/redis` take the place of the very modules that they build on, which needs some care.

/** The main file of each client library. */
const MAIN_FILES = { ioredis: "ioredis/built/index.js", redis: "redis/dist/index.js" };

export const CLIENT_EXTERNALS = ["@jest/globals", ...Object.values(MAIN_FILES)];

/**
 * An expression for the real client, although a test has put the stand-in under its name. An alias is avoided by naming
 * the file, but `jest.mock` goes by the file, so Jest must be asked for the real one.
 */
const actual = (client) => `(() => {
  try {
    return require("@jest/globals").jest.requireActual("${MAIN_FILES[client]}");
  } catch {
    return require("${MAIN_FILES[client]}");
  }
})()`;

/** Makes our own imports of a client give the real one. */
export const actualClients = {
  name: "actual-clients",
  resolveId: (id) => (Object.hasOwn(MAIN_FILES, id) ? `\0actual-${id}.cjs` : undefined),
  load(id) {
    const client = /^\0actual-(\w+)\.cjs$/.exec(id)?.[1];
    return client && `module.exports = ${actual(client)};`;
  },
};

/** This line never runs. It tells Node which names an `import` may take. */
const exportsOf = (client) => `0 && (module.exports = require("${MAIN_FILES[client]}"));`;

/** Like ioredis, the stand-in is its own class, with the exports as members. Those of ioredis are on its base class. */
const AS_ITS_CLASS = `module.exports = Object.defineProperties(exports.default, Object.getOwnPropertyDescriptors({
  ...Object.getPrototypeOf(exports.default), ...exports, __esModule: true,
}));`;

/** The bundler drops an `export *` from a module whose names it cannot know. */
const WITH_THE_REST = `for (const [name, value] of Object.entries(${actual("redis")})) {
  if (!(name in exports)) exports[name] = value;
}`;

export const STAND_IN_FOOTERS = {
  ioredis: `${AS_ITS_CLASS}\n${exportsOf("ioredis")}`,
  redis: `${WITH_THE_REST}\n${exportsOf("redis")}`,
};

/** ioredis's CommonJS export is a class, which `vi.mock` does not take for a module. This gives `import` a real one. */
export const IOREDIS_AS_ESM = 'export * from "./ioredis.js";\nexport { Redis as default } from "./ioredis.js";\n';
