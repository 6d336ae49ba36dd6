declare module "*?thread" {
  const script: import("@onelane/persist/internal").ThreadScript;
  export default script;
}
