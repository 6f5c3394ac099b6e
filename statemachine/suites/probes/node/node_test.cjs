// `node --test`: a reporter. Node reads its flags before any script, so it is started again.
"use strict";
const { spawnSync } = require("child_process");
const path = require("path");
const report = require("./report.cjs");

const REPORTER = `--test-reporter=${require("url").pathToFileURL(__filename)}`;

async function* reporter(events) {
  const writer = new report.Writer("node");
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:pass" || type === "test:fail") {
      add(writer, [...titles.slice(0, data.nesting), data.name], data);
    }
  }
  writer.finish();
}

function add(writer, titles, { file, name, nesting, skip, todo, details: { type, error } }) {
  const message = error && (error.cause?.message || error.message);
  if (nesting === 0 && path.resolve(name) === (file || name)) {
    // Node reports a file by its own name if it crashed, or declared no test.
    if (error) writer.add(path.resolve(name), [], "failed", message);
    else if (report.isSelected(name)) writer.add(path.resolve(name), ["(whole file)"], "passed");
  } else if (skip !== undefined || todo !== undefined) {
    writer.add(file, titles, "skipped", [skip, todo].find((why) => typeof why === "string"));
  } else if (type !== "suite" || (error && error.failureType !== "subtestsFailed")) {
    writer.add(file, titles, error ? "failed" : "passed", message);
  }
}

function restart(words) {
  // Each reporter needs a destination once there are two, and they pair up in order.
  const count = (flag) => words.filter((word) => word.split("=")[0] === flag).length;
  const flags = [REPORTER, "--test-reporter-destination=stderr"];
  if (!count("--test-reporter")) flags.push("--test-reporter=spec");
  if (!count("--test-reporter-destination")) flags.push("--test-reporter-destination=stdout");
  report.markTried("node");
  const { status } = spawnSync(process.execPath, [...flags, ...words], { stdio: "inherit" });
  process.exit(status ?? 1);
}

function attach() {
  if (process.env.NODE_TEST_CONTEXT) {
    report.hideFromTests();
    if (!report.isSelected(process.argv[1])) process.exit(0);
  } else if (process.execArgv.includes("--test") && !process.execArgv.includes(REPORTER)) {
    restart([...process.execArgv, ...process.argv.slice(1)]);
  }
}

module.exports = Object.assign(reporter, { attach, restart });
