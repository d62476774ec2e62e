import fs from 'node:fs';
import { RALPH } from '../support/basics.js';
import { project } from '../support/project.js';

export const fenced = (value) => `Here it is.\n\n\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

export const story = (id, more = {}) => ({
  id,
  title: `Build ${id}`,
  description: `What ${id} is for.`,
  acceptanceCriteria: [`The file ${id}.txt exists`],
  complexity: 2,
  ...more,
});

export const QUESTIONS = fenced({
  questions: [
    { question: 'Who can register?', options: ['Anyone', 'Invited people'], suggested: 'A' },
    { question: 'Where is the session?', options: ['In a cookie', 'In a header', 'In Redis'], suggested: 'A' },
    { question: 'Is there a reset?', options: ['Yes', 'Not yet'], suggested: 'B' },
  ],
});

export const PRD = `# PRD: Login

People cannot sign in.

## Goals

- A user can sign in

## User Stories

### US-001: Store a hash

**Description:** Add the column.

**Acceptance Criteria:**

- [ ] The file US-001.txt exists

### US-002: Add the route

**Depends on:** US-001

**Acceptance Criteria:**

- [ ] The file US-002.txt exists

## Non-Goals

- Password reset
`;

function implement(a) {
  a.write(`${a.story}.txt`, 'built\n');
  a.claim();
}

function takeStep(a) {
  const step = a.data[a.n - 1] ?? a.data.at(-1);
  if (step.sh) a.sh(step.sh, { env: { ...a.env, PROMPT: a.prompt }, stdio: 'inherit' });
  a.say(typeof step === 'string' ? step : (step.say ?? ''));
}

/** A project of just `files`, with no agent CLI on its PATH. */
export function workshop(files = { 'README.md': 'A shop.\n' }, { git = true } = {}) {
  const programs = ['git', 'sh', 'sleep', 'rm', 'node'];
  const p = project({}, { empty: true, root: 'shop', programs, env: { GIT_CONFIG_NOSYSTEM: '1' } });
  fs.symlinkSync(RALPH, p.at('../bin/ralph'));
  if (git) p.commit(files, 'start');
  else p.writeAll(files);
  return {
    dir: p.root,
    env: p.env,
    git: p.git,
    link: p.link,
    write: p.writeAll,
    read: p.read,
    exists: p.has,
    ralph: p.command,
    json: p.json,
    plan: (file = 'prd.json') => JSON.parse(p.read(file)),
    /** Makes the scripted agent the user's engine. Each call to plan takes the next step: a message, or `{ sh, say }`. */
    script(...steps) {
      p.script(implement, undefined, takeStep).give(steps).forgetCalls();
      p.writeAll({ '../home/.config/ralph/config.yaml': { engine_command: p.engineCommand } });
    },
    prompts: () => p.calls('plan').map(({ prompt }) => prompt),
  };
}
