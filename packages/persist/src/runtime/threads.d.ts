declare module "*?thread" {
  const script: import("./installation.js").ThreadScript;
  export default script;
}
