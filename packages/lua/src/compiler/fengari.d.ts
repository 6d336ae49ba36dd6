/** The source of fengari/entry.js, bundled as a CommonJS module that requires nothing. */
declare module "#fengari" {
  const source: string;
  export default source;
}
