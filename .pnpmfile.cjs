// better-sqlite3 13 comes prebuilt, but crashes Node 20. Only there is version 12 used, and so only there is it built.
const isNode20 = process.versions.node.startsWith("20.");

exports.hooks = {
  updateConfig: (config) => ({
    ...config,
    onlyBuiltDependencies: isNode20 ? ["better-sqlite3"] : [],
    ignoredBuiltDependencies: isNode20 ? ["msgpackr-extract"] : ["msgpackr-extract", "better-sqlite3"],
  }),
};
