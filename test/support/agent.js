// The scripted agent. It does what the test's script says, and prints Claude Code's stream or plain text.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const [dir, format, ...argv] = process.argv.slice(2);
const { RALPH_ROLE: role, RALPH_STORY_ID: story } = process.env;
const callsFile = path.join(dir, 'calls.jsonl');
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
const earlier = read(callsFile)
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line))
  .filter((call) => call.role === role);
const call = { role, story, argv, prompt: fs.readFileSync(0, 'utf8'), cwd: process.cwd(), env: process.env };
fs.appendFileSync(callsFile, `${JSON.stringify({ ...call, umask: process.umask() })}\n`);

const send = (event) =>
  format === 'stream' &&
  process.stdout.write(`${JSON.stringify({ ...event, session_id: `talk-${earlier.length + 1}` })}\n`);
const flag = (name) => path.join(dir, `${name}.flag`);

function speak(text, error) {
  if (format === 'text') console.log(text);
  else send({ type: 'assistant', message: { content: [{ type: 'text', text }] }, error });
}

let toolCalls = 0;
function use(name, input) {
  const id = `call-${++toolCalls}`;
  send({ type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } });
  send({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id }] } });
}

function end(text, { error, ...more } = {}) {
  speak(text, error);
  send({ type: 'result', subtype: 'success', is_error: false, result: text, total_cost_usd: 1, ...more });
}

const agent = {
  ...call,
  /** Counted from 1: among the calls of this role, and among those for this story. */
  n: earlier.length + 1,
  attempt: earlier.filter((other) => other.story === story).length + 1,
  data: JSON.parse(read(path.join(dir, 'data.json')) || 'null'),
  read,
  sleep,
  send,
  /** A remark, and a report of a tool's use. Neither ends the turn. */
  speak,
  use,
  /** Ends the turn, with more fields for the result. */
  end,
  sh: (command, options) => execFileSync('sh', ['-c', command], { encoding: 'utf8', stdio: 'pipe', ...options }),
  write(file, text) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  },
  editPlan(change, file = 'prd.json') {
    const plan = JSON.parse(read(file));
    change(plan.userStories);
    fs.writeFileSync(file, `${JSON.stringify(plan, null, 2)}\n`);
  },
  mark: (id = story) =>
    agent.editPlan((all) =>
      Object.assign(
        all.find((one) => one.id === id),
        { passes: true },
      ),
    ),
  work: (text = 'good') => agent.write(`src/${story}.txt`, `${text}\n`),
  say: (text) => end(text),
  claim: () => end(`Wrote ${story}.\n<promise>DONE</promise>`),
  finish() {
    agent.work();
    agent.claim();
  },
  verdict: (text) => end(`Looked at it.\n<verdict>${text}</verdict>`),
  fail(status, error, text) {
    end(text, { is_error: true, api_error_status: status, error, total_cost_usd: 0 });
    process.exitCode = 1;
  },
  limit(seconds) {
    const resetsAt = Math.ceil(Date.now() / 1000) + seconds;
    send({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt, rateLimitType: 'five_hour' } });
    agent.fail(429, 'rate_limit', "You've hit your limit");
  },
  raise: (name) => fs.writeFileSync(flag(name), ''),
  isRaised: (name) => fs.existsSync(flag(name)),
  async wait(name) {
    while (!fs.existsSync(flag(name))) await sleep(20);
  },
  /** Lets the test know, and never goes on. */
  async stall() {
    speak('Thinking.');
    agent.raise('stalled');
    await sleep(600_000);
  },
};

const scripts = await import(pathToFileURL(path.join(dir, 'scripts.mjs')));
send({ type: 'system', subtype: 'init' });
await scripts[role](agent);
