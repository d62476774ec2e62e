// Prints the table of docs/performance.md. Usage: npm run bench [-- CASE...]
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { cases } from './cases.js';

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases);
const unknown = chosen.filter((name) => !cases[name]);
if (unknown.length > 0) {
  console.error(`There is no case ${unknown.join(', ')}. Choose from: ${Object.keys(cases).join(', ')}`);
  process.exit(2);
}

const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim();
console.log(
  `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.version}, ${git}\n`,
);
console.log('| What | Result | Bar | Measured |\n| --- | --- | --- | --- |');
for (const name of chosen) {
  const { value, bar, unit, detail } = cases[name].measure();
  const result = `${value.toFixed(unit === 'x' || value < 1 ? 2 : value < 10 ? 1 : 0)}${unit}${value > bar ? ', missed' : ''}`;
  console.log(`| ${cases[name].what} | ${result} | ${bar}${unit} | ${detail} |`);
}
