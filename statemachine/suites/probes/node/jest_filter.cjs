// Keeps the wanted files. jest 30 expects each as a path, and earlier versions as `{test: path}`.
"use strict";
const { isSelected } = require("./report.cjs");

module.exports = (files) => ({
  filtered: files.filter(isSelected).flatMap((test) => [test, { test }]),
});
