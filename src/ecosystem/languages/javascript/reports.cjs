// Piton has Node load this file before a project's command. When the program is jest, vitest or
// mocha, it adds the options for a whole run and a report. It is also mocha's reporter.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const RUNNER = /[\\/](?:_?(jest|vitest|mocha)(?:\.[cm]?js)?|react-scripts[\\/]scripts[\\/]test\.js)$/;
// With these the runner runs no tests, or prints something that another program reads.
const LEFT_ALONE =
  /^(--(version|help|json|outputFile|listTests|showConfig|clearCache)\b|(init|list|bench)$)/;
const FOR_PEOPLE = /^(spec|dot|progress|min|list|nyan|landing)$/;

/**
 * Takes an option out of `args`, with its value if that fits `value`.
 * @param {string[]} args
 * @param {RegExp} option
 * @param {RegExp} value
 * @returns {boolean} False if the option stays, because it has another value.
 */
function drop(args, option, value) {
  const at = args.findIndex((arg) => option.test(arg.split('=')[0]));
  if (at < 0) return true;
  const attached = args[at].split('=')[1];
  const fits = value.test(attached ?? args[at + 1] ?? '');
  if (!fits && !value.test('')) return false;
  args.splice(at, fits && attached === undefined ? 2 : 1);
  return true;
}

/**
 * @param {string} runner
 * @param {string[]} args
 * @param {string} report
 * @returns {string[] | undefined}
 */
function optionsFor(runner, args, report) {
  if (args.some((arg) => LEFT_ALONE.test(arg) && !(runner === 'mocha' && arg === 'list'))) return;
  drop(args, /^(--bail|-b)$/, /^\d*$/);
  if (runner === 'jest') return ['--json', `--outputFile=${report}`, '--bail=0'];
  if (runner === 'vitest') {
    const usual = args.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default'];
    return [...usual, '--reporter=json', `--outputFile.json=${report}`, '--bail=0'];
  }
  if (!drop(args, /^(--reporter|-R)$/, FOR_PEOPLE)) return;
  process.env.PITON_MOCHA_REPORT = report;
  return ['--reporter', __filename, '--no-bail'];
}

const folder = process.env.PITON_REPORTS;
const script = process.argv[1] ?? '';
const named = RUNNER.exec(script);
// A project's own script may have such a name too.
const found = named && fs.existsSync(script) && /node_modules|nodejs/.test(fs.realpathSync(script)) ? named : null;
// A runner that a test starts is that test's own business.
if (found || process.env.NODE_TEST_CONTEXT) {
  delete process.env.PITON_REPORTS;
  const others = (process.env.NODE_OPTIONS ?? '').replace(/ ?--require "[^"]*reports-\w+\.cjs"/g, '');
  if (others) process.env.NODE_OPTIONS = others;
  else delete process.env.NODE_OPTIONS;
}
if (found && folder && !process.env.NODE_TEST_CONTEXT && fs.existsSync(folder)) {
  const runner = found[1] ?? 'jest';
  const name = path.join(folder, `${runner}-${process.pid}`);
  const args = process.argv.slice(2);
  const options = optionsFor(runner, args, `${name}.json`);
  if (options) {
    fs.writeFileSync(`${name}.began`, '');
    args.splice(args.includes('--') ? args.indexOf('--') : args.length, 0, ...options);
    process.argv.splice(2, Infinity, ...args);
  }
}

/**
 * @typedef {{ file?: string, type: string, titlePath(): string[] }} Test
 * @typedef {{ stack?: string, message?: string }} Thrown
 */

/**
 * Prints the failures, and writes the report in jest's form.
 * @param {import('node:events').EventEmitter} runner
 */
module.exports = function Reporter(runner) {
  /** @type {object[]} */
  const testResults = [];
  /** @type {Record<string, number>} */
  const counts = { passed: 0, failed: 0, pending: 0 };
  /** @param {string} status */
  const note = (status) => (/** @type {Test} */ test, /** @type {Thrown=} */ error) => {
    const titles = test.titlePath();
    const failureMessages = error ? [String(error.stack ?? error.message ?? error)] : [];
    const result = { ancestorTitles: titles.slice(0, -1), title: titles.at(-1), status, failureMessages };
    testResults.push({ name: test.file ?? '', assertionResults: [result] });
    counts[status] += 1;
    if (error) fs.writeSync(1, `● ${titles.join(' › ')}\n${failureMessages[0]}\n\n`);
  };
  runner.on('pass', note('passed'));
  runner.on('fail', note('failed'));
  runner.on('pending', note('pending'));
  runner.on('end', () => {
    fs.writeSync(1, `${counts.passed} passing\n${counts.failed} failing\n${counts.pending} pending\n`);
    fs.writeFileSync(process.env.PITON_MOCHA_REPORT ?? '', JSON.stringify({ testResults }));
  });
};
