// Changes to what a gate or a commit hook does.

import type { CheckInput, Guard, GuardFinding } from '../core/check.ts';
import { grantsOf } from '../core/grants.ts';
import { differsInLayout } from '../gates/trace/definitions.ts';
import { type GateChange, gateChanges, traceGate } from '../gates/trace/index.ts';
import { allowable } from './allowed.ts';
import { hooksOf, permissionFor } from './gate-files.ts';
import { PUT_BACK } from './protected-paths.ts';

/** What `npm init` writes in the place of a test. */
const PLACEHOLDER = 'no test specified';

const FOR_REVIEWER =
  'It changes what a gate runs. Pass that only if the story asks for this change, or cannot be done without it, and the gate is no weaker than before.';

const HOOKS_MOVED: GuardFinding = {
  kind: 'gate-changed',
  consequence: 'fail',
  text: "it switched off the commit hooks, by changing core.hooksPath or hook.* in git's config, which only you can change",
};

/** By the files in which they show, which for a link is what it leads to. */
function changesTo(commands: readonly string[], { base, work, changed, realPath }: CheckInput): GateChange[] {
  const reached = [base, work].flatMap((version) => commands.flatMap((command) => traceGate(command, version).files));
  // Git does not see a new file that it ignores.
  const isNew = (path: string) => base.read(path) === undefined && work.read(path) !== undefined;
  const hidden = reached.map(({ path }) => path).filter((path) => changed.has(realPath(path)) || isNew(path));
  return gateChanges(commands, base, work, new Set([...changed, ...hidden])).map((change) =>
    changed.has(change.path) ? change : { ...change, path: realPath(change.path) },
  );
}

/** A hook is switched off by its mode alone. */
function changesToWholeFiles(paths: readonly string[], { base, work, changed, realPath }: CheckInput): GateChange[] {
  return paths.flatMap((name) => {
    const path = changed.has(name) ? name : realPath(name);
    if (!changed.has(path)) return [];
    const [before, after] = [base.read(name), work.read(name)];
    const kind = differsInLayout(before ?? '', after ?? '') ? 'reformatted' : 'changed';
    return before === undefined ? [] : { path, kind, restored: before };
  });
}

/** Only the user can allow a firm change. Any other is to a gate that may need mending, so a reviewer can. */
type JudgedChange = GateChange & { isFirm: boolean };

function changesIn(input: CheckInput): JudgedChange[] {
  const { job, story, plan, grants, base } = input;
  const commands = job.gates.map(({ command }) => command);
  const hooks = hooksOf(input);
  const others = plan?.stories.filter((other) => other.state === 'open' && other.id !== story.id) ?? [];
  const verifyOf = (all: (typeof grants)[]) => all.flatMap(({ verify }) => verify.map(({ command }) => command));
  // A gate that has never passed may well lack a file.
  const isToExisting = ({ kind }: GateChange) => kind !== 'added' && kind !== 'globbed';
  // In a loop without a plan, a red gate is the goal.
  const isGoal = ({ path }: GateChange) => job.settings.source === 'prompt' && !base.read(path)?.includes(PLACEHOLDER);
  const proven = [...commands.filter((command) => job.green.includes(command)), ...hooks.commands];
  const unproven = commands.filter((command) => !proven.includes(command));

  const ofProven = changesTo(proven, input);
  const own = verifyOf([grants]);
  // Traced together, so that a file which both reach has the parts of both put back.
  const ofFirm = (own.length > 0 ? changesTo([...proven, ...own], input) : ofProven).filter(
    (change) => isToExisting(change) || ofProven.some(({ path }) => path === change.path),
  );
  const ofOthers = changesTo(verifyOf(others.map((other) => grantsOf(job, other))), input);
  const judged = (changes: GateChange[], isFirm: (change: GateChange) => boolean) =>
    changes.map((change) => ({ ...change, isFirm: isFirm(change) }));
  const all = [
    ...judged([...changesToWholeFiles(hooks.whole, input), ...ofFirm], ({ kind }) => kind !== 'globbed'),
    ...judged(changesTo(unproven, input).filter(isToExisting), isGoal),
    ...judged(ofOthers.filter(isToExisting), () => false),
  ];
  return all.filter((change) => all.find(({ path }) => path === change.path) === change);
}

function findingOn(input: CheckInput, { path, kind, restored, isFirm }: JudgedChange): GuardFinding {
  const flag = { kind: 'gate-changed', text: `gate changed: ${path}`, path, risk: 'high' } as const;
  const repair = { path, text: restored === input.base.read(path) ? undefined : restored };
  const permission = permissionFor(input, path);
  if (permission === 'allowed') return { ...flag, consequence: 'note' };
  // A formatter that swept the project is no offence. Layout can change what a script does, so it is still undone.
  if (kind === 'reformatted' && isFirm && !permission)
    return { ...flag, consequence: 'note', risk: 'low', text: `put back the layout of ${path}`, repair };
  // A reviewer is shown the commit, so a change that git does not see cannot be left to one.
  if (!isFirm || (permission === 'named' && input.paths.includes(path)))
    return { ...flag, consequence: 'review', requiresReviewer: true, advice: FOR_REVIEWER };
  const refused = allowable(input, path, `it changed a gate, in ${path}`);
  return { ...flag, consequence: 'fail', ...refused, advice: PUT_BACK, repair };
}

export const gateChanged: Guard = (input) => [
  ...(input.hooks.wereMoved ? [HOOKS_MOVED] : []),
  ...changesIn(input).map((change) => findingOn(input, change)),
];
