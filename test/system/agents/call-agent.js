import path from 'node:path';
import { build } from 'esbuild';

const PROGRAM = `
import * as engines from '../../../src/engines/index.ts';
const { call, setup, probe } = JSON.parse(process.argv[2]);
const activities = [];
const defaults = { prompt: 'Do the story.', cwd: process.cwd(), env: {}, timeoutMs: 120000, idleTimeoutMs: 60000 };
const result = probe
  ? await engines.probeEngine(probe, {})
  : { ...(await engines.runAgent({ ...defaults, ...call, onActivity: (each) => activities.push(each) }, setup)), activities };
console.log(JSON.stringify(result));
`;

/** Uses the engines by themselves inside a box. `job` is { call, setup } for runAgent, or { probe: name }. */
export async function callAgent(box, job) {
  const outfile = path.join(box.root, 'call-agent.mjs');
  const stdin = { contents: PROGRAM, resolveDir: import.meta.dirname };
  await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node' });
  const { code, stdout, out } = await box.run('node', outfile, JSON.stringify(job));
  if (code !== 0) throw new Error(out);
  return JSON.parse(stdout);
}
