// jest: a reporter, added to its command line.
"use strict";
const report = require("./report.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };
let writer = null;

const isBail = (word, previous) =>
  /^(--bail(=.*)?|-b)$/.test(word) || (/^(--bail|-b)$/.test(previous) && /^\d+$/.test(word));

module.exports = class Reporter {
  static attach() {
    if (report.hasFlag(/^(--(listTests|showConfig|clearCache|version|help|init)|-[vh])$/)) return;
    report.hideFromTests();
    report.markTried("jest");
    if (!report.hasFlag(/^--reporters/)) report.addFlags("--reporters=default");
    report.addFlags(`--reporters=${__filename}`);
    process.argv = process.argv.filter((word, at, words) => !isBail(word, words[at - 1]));
    report.addFlags("--bail=0");
    if (report.narrowed) {
      report.addFlags(`--filter=${__dirname}/jest_filter.cjs`, "--passWithNoTests");
    }
    // When it finds no tests, jest calls no reporter.
    process.on("exit", (code) => writer || code || new report.Writer("jest").finish());
  }

  onRunStart() {
    writer = new report.Writer("jest");
  }

  onTestResult(_, { testFilePath, testExecError, failureMessage, testResults }) {
    if (testExecError) writer.add(testFilePath, [], "failed", failureMessage);
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const outcome = (failing && status === "passed" ? null : OUTCOMES[status]) || "skipped";
      writer.add(testFilePath, [...ancestorTitles, title], outcome, failureMessages.join("\n"));
    }
  }

  onRunComplete() {
    writer.finish();
  }
};
