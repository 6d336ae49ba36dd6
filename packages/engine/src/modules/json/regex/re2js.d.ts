/** The source of re2js, bundled as a CommonJS module that requires nothing. */
declare module "#re2js" {
  const source: string;
  export default source;
}
