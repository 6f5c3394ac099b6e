// The module that vitest loads as a reporter. See vitest.cjs.
export default globalThis[Symbol.for("wfsm.vitest")];
