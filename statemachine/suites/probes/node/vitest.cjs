// vitest: a reporter, added to its command line.
"use strict";
const report = require("./report.cjs");

const OUTCOMES = { pass: "passed", fail: "failed" };

class Reporter {
  static attach() {
    if (/^(list|bench|init|-[vh]|--version|--help)$/.test(process.argv[2])) return;
    report.hideFromTests();
    report.markTried("vitest");
    // vitest would load this file as source of the project's, so it gets the class by a global.
    globalThis[Symbol.for("wfsm.vitest")] = Reporter;
    if (!report.hasFlag(/^--reporter/)) report.addFlags("--reporter=default");
    report.addFlags(`--reporter=${__dirname}/vitest_reporter.mjs`);
    if (!report.hasFlag(/^--(no-)?cache/)) report.addFlags("--no-cache");
  }

  onInit(vitest) {
    this.writer = new report.Writer("vitest");
    for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
    if (report.narrowed) {
      vitest.config.passWithNoTests = true;
      vitest.projects.forEach(narrow);
    }
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }

  // The only hook before vitest 3, which calls both.
  onFinished(files = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) this.add(file.filepath, [], file);
    this.writer.finish();
  }

  add(file, titles, task) {
    const { state, errors = [] } = task.result || {};
    const message = errors.map((error) => error.message).join("\n");
    if (task.tasks) {
      if (errors.length) this.writer.add(file, titles, "failed", message);
      for (const child of task.tasks) this.add(file, [...titles, child.name], child);
    } else {
      const outcome = (task.fails && state === "pass" ? null : OUTCOMES[state]) || "skipped";
      this.writer.add(file, titles, outcome, message);
    }
  }
}

function narrow(project) {
  const glob = project.globTestFiles.bind(project);
  project.globTestFiles = async (...filters) => {
    const found = await glob(...filters);
    if (Array.isArray(found)) return found.filter(report.isSelected);
    return { ...found, testFiles: found.testFiles.filter(report.isSelected) };
  };
}

module.exports = Reporter;
