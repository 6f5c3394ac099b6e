// Node loads this before any script. If the script is a test runner, it gets its probe.
"use strict";
const fs = require("fs");

const RUNNERS = [
  [/\/jest(-cli)?\/bin\/jest\.js$/, "./jest.cjs"],
  [/\/vitest\/vitest\.mjs$/, "./vitest.cjs"],
];

if (process.env.WFSM_PROBE && require("worker_threads").isMainThread) {
  const script = fs.existsSync(process.argv[1] || "") ? fs.realpathSync(process.argv[1]) : "";
  const [, probe] = RUNNERS.find(([pattern]) => pattern.test(script)) || [];
  if (probe) require(probe).attach();
  else require("./node_test.cjs").attach();
}
