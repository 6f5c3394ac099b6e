// Stands in for `node --test ...`. See node_test.cjs.
"use strict";
require("./node_test.cjs").restart(process.argv.slice(2));
