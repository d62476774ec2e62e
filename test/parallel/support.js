import { CONFIG, plan, project } from '../support/project.js';

/** Shell functions for the agents below. `together S1 S2` returns once each of those stories has an agent. */
const TOOLS = `raise() { touch "$SCRATCH/$1.flag"; }
await() { until [ -e "$SCRATCH/$1.flag" ]; do sleep 0.05; done; }
together() { raise $RALPH_STORY_ID; for id; do await $id; done; }
landed() { until git log ralph/shop | grep -q "Ralph-Story: $1"; do sleep 0.05; done; }
`;

/** A project whose agent runs `script` in a shell, with its story in `$S` and its count in `$TRY`, and then claims. */
export function shop(stories, script, { config = '', ...files } = {}) {
  const p = project({ 'prd.json': plan(stories), '.ralph/config.yaml': CONFIG + config, ...files });
  p.write('../agent.sh', TOOLS + script);
  return p.script((a) => {
    const said = a.sh(`S=${a.story} TRY=${a.attempt} sh -e "$SCRATCH/agent.sh"`);
    if (said.includes('give up')) a.say('<promise>BLOCKED: no way</promise>');
    else a.finish();
  });
}

/** Starts a run, and returns once an agent has raised `ready`. `finish` raises `go`, and waits for exit 0. */
export async function meanwhile(p, ...flags) {
  const { done } = p.start(['run', ...flags]);
  await p.wait('ready');
  return async function finish() {
    p.raise('go');
    const { code, out } = await done;
    if (code !== 0) throw new Error(`The run exited ${code}:\n${out}`);
    return out;
  };
}

/** Worktrees, and refs to work in progress, that outlive a run. */
export const leftovers = (p) => [
  ...p.lines('git worktree list').slice(1),
  ...p.lines('ls ../home/.local/state/ralph-worktrees; git for-each-ref refs/ralph/work'),
];
