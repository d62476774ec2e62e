#!/usr/bin/env node
// Speaks as Claude Code does, and plays the next of the turns that $STAGE/script.json has for its story.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { STAGE, RALPH_STORY_ID: story, RALPH_ROLE: role } = process.env;
const staged = (name) => path.join(STAGE, name);
const emit = (event) => console.log(JSON.stringify(event));
const speak = (block) => emit({ type: 'assistant', message: { content: [block] } });

let calls = 0;
function use(name, input) {
  const id = `call-${++calls}`;
  speak({ type: 'tool_use', id, name, input });
  emit({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id }] } });
}

const ACTS = {
  say: (text) => speak({ type: 'text', text }),
  read: (file_path) => use('Read', { file_path }),
  bash: (command) => use('Bash', { command }),
  write(files) {
    for (const [file_path, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(file_path), { recursive: true });
      fs.writeFileSync(file_path, text);
      use('Write', { file_path });
    }
  },
  async until(cue) {
    while (fs.existsSync(STAGE) && !fs.existsSync(staged(cue))) await sleep(30);
  },
  limit(seconds) {
    const resetsAt = Math.round(Date.now() / 1000) + seconds;
    emit({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } });
    emit({ type: 'result', subtype: 'success', is_error: true, api_error_status: 429, result: 'Usage limit reached' });
    process.exit(1);
  },
  end(result) {
    ACTS.say(result);
    emit({ type: 'result', subtype: 'success', result, total_cost_usd: 0.42 });
    process.exit(0);
  },
};

let prompt = '';
for await (const chunk of process.stdin) prompt += chunk;
if (role === 'review') ACTS.end('The change does what the story asks.\n<verdict>PASS</verdict>');

const turn = fs.readdirSync(STAGE).filter((name) => name.startsWith(`prompt-${story}-`)).length;
fs.writeFileSync(staged(`prompt-${story}-${turn + 1}`), prompt);
const steps = JSON.parse(fs.readFileSync(staged('script.json'), 'utf8'))[story]?.[turn] ?? [];
for (const [act, argument] of steps.flatMap(Object.entries)) await ACTS[act](argument);
if (!steps.some((step) => step.write)) ACTS.write({ [`src/${story}.txt`]: `work on ${story}\n` });
ACTS.end('It is in place.\n<promise>DONE</promise>');
