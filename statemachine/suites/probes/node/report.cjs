// How a probe in Node reports. See ../wfsm_report.py for the format.
"use strict";
const fs = require("fs");
const path = require("path");

const folder = process.env.WFSM_PROBE;
const selection = folder && path.join(folder, "only.json");
const only = selection && fs.existsSync(selection) ? JSON.parse(fs.readFileSync(selection)) : null;

exports.narrowed = only !== null;
exports.isSelected = (file) => only === null || only.includes(path.resolve(file));

// Switch off every probe in what the tests start: those results are not the suite's.
exports.hideFromTests = () => {
  delete process.env.WFSM_PROBE;
};

// Leave a mark that the command was altered, in case that stops the runner from starting.
exports.markTried = (runner) => fs.writeFileSync(path.join(folder, `${runner}.tried`), "");

exports.Writer = class {
  constructor(runner) {
    const unique = `${process.pid}-${process.hrtime.bigint()}`;
    this.descriptor = fs.openSync(path.join(folder, `${runner}.${unique}.jsonl`), "wx");
  }

  add(file, titles, outcome, message) {
    const line = [file || null, titles.join(" > "), outcome, String(message || "").slice(0, 10000)];
    fs.writeSync(this.descriptor, JSON.stringify(line) + "\n");
  }

  finish(narrowed = exports.narrowed) {
    fs.writeSync(this.descriptor, JSON.stringify({ narrowed }) + "\n");
  }
};

// Add flags to this process's command line, before any `--`.
exports.addFlags = (...flags) => {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
};

exports.hasFlag = (pattern) => process.argv.slice(2).some((word) => pattern.test(word));
