// Which files make up the gates, and which of them the user has unlocked.
import type { Gate, GateFile } from '../core/gate.ts';
import { namesFile } from '../core/permission.ts';
import { shellQuote } from '../core/text.ts';
import type { Workspace } from './ports.ts';
import { checksOf, gatesOf, isApproved, type StoryContext } from './story-context.ts';

type Scene = Pick<StoryContext, 'services' | 'workspace' | 'job' | 'story'>;
type Files = Pick<Workspace, 'read' | 'list'>;

/** Files that a hook manager's hook hands over to. */
const HOOK_CONFIGS = [
  { mark: 'pre-commit.com', files: ['.pre-commit-config.yaml'] },
  { mark: 'lefthook', files: ['lefthook.yml', '.lefthook.yml', 'lefthook.yaml'] },
];

/** What `npm init` writes in the place of a test. */
const PLACEHOLDER = 'no test specified';

/** Only what the user wrote or approved counts, which leaves out notes and stories that an agent added. */
export function isNamed(scene: Scene, path: string): boolean {
  const { services, job, story } = scene;
  const own = isApproved(scene, story) ? [story.title, story.description, ...story.criteria] : [];
  const prompt = job.settings.source === 'prompt' ? [services.userPrompt().approved] : [];
  const commands = gatesOf(scene).map(({ command }) => command);
  return namesFile([...own, ...prompt, job.advice], path, commands);
}

/** A link is a gate file, and so is what it leads to. */
function withTargets({ workspace }: Scene, files: readonly GateFile[]): GateFile[] {
  return files.flatMap((file) => {
    const target = workspace.realPath(file.path);
    return target === file.path ? [file] : [file, { ...file, path: target }];
  });
}

function filesOfGates(scene: Scene, gates: readonly Gate[], { read, list }: Files): GateFile[] {
  const commands = new Set(gates.map(({ command }) => command));
  const traced = [...commands].flatMap((command) => scene.services.traceGate(command, read, list));
  return withTargets(scene, traced);
}

function filesOfHooks(scene: Scene, hooks: readonly string[], { read, list }: Files): GateFile[] {
  const { top } = scene.workspace;
  const traced = hooks.flatMap((hook) => {
    const text = read(hook) ?? '';
    const configs = HOOK_CONFIGS.flatMap(({ mark, files }) => (text.includes(mark) ? files : []));
    // A hook of a worktree is outside it, where the tracer does not go.
    const script = hook.startsWith('/') ? text : `sh "$OLDPWD"/${shellQuote(hook)}`;
    const whole = [hook, ...configs.map((name) => (top === '.' ? name : `${top}/${name}`))];
    return [...whole.map((path) => ({ path })), ...scene.services.traceGate(`cd ${top}\n${script}`, read, list)];
  });
  return withTargets(scene, traced);
}

/** The gate files as they are now. */
export async function protectedFiles(scene: Scene): Promise<GateFile[]> {
  const { workspace } = scene;
  return [
    ...filesOfGates(scene, gatesOf(scene), workspace),
    ...filesOfHooks(scene, await workspace.hooks(), workspace),
  ];
}

/** Shows `look` the files as they were before the story. It cannot wait, so it is repeated until it has all it reads. */
async function inOriginals<T>(workspace: Workspace, changed: ReadonlySet<string>, look: (files: Files) => T) {
  const originals = new Map<string, string | undefined>();
  const missing = new Set<string>();
  const read = (path: string) => {
    const name = changed.has(path) ? path : workspace.realPath(path);
    if (!changed.has(name)) return workspace.read(path);
    if (!originals.has(name)) missing.add(name);
    return originals.get(name);
  };
  // A glob has to find the files that have been deleted since.
  const list = (dir: string) => {
    const prefix = dir === '.' ? '' : `${dir}/`;
    const below = [...changed].filter((path) => path.startsWith(prefix));
    return [
      ...new Set([...workspace.list(dir), ...below.map((path) => path.slice(prefix.length).replace(/\/.*/s, ''))]),
    ];
  };
  for (;;) {
    const seen = look({ read, list });
    if (missing.size === 0) return seen;
    for (const path of missing) originals.set(path, await workspace.original(path));
    missing.clear();
  }
}

export interface TouchedGateFile {
  file: GateFile;
  before: string;
  /** Only the user can allow a change. Otherwise a reviewer can: a gate that has never passed may need mending. */
  firm: boolean;
  isHook: boolean;
}

/** Those of the `changed` files that were gate files before the story, the firm ones first. */
export async function touchedGateFiles(
  context: StoryContext,
  changed: ReadonlySet<string>,
): Promise<TouchedGateFile[]> {
  const { workspace, job, story, planFiles } = context;
  if (changed.size === 0) return [];
  const hooks = await workspace.hooks();
  const hookFiles = new Set([...hooks, ...hooks.map((hook) => workspace.realPath(hook))]);
  const proven = [...job.gates.filter(({ command }) => job.green.includes(command)), ...checksOf(context, story)];
  const unproven = job.gates.filter((gate) => !proven.includes(gate));
  const others = planFiles.plan?.stories.filter((other) => other.state === 'open' && other.id !== story.id) ?? [];
  const othersChecks = others.flatMap((other) => checksOf(context, other));

  return inOriginals(workspace, changed, (originals) => {
    const touched = (files: GateFile[], isFirm: (before: string) => boolean) =>
      files.flatMap((file) => {
        const before = changed.has(file.path) ? originals.read(file.path) : undefined;
        // Adding what did not exist is fine.
        return before === undefined ? [] : [{ file, before, firm: isFirm(before), isHook: hookFiles.has(file.path) }];
      });
    // In a loop without a plan, a red gate is the goal.
    const isGoal = (before: string) => job.settings.source === 'prompt' && !before.includes(PLACEHOLDER);
    return [
      ...touched([...filesOfGates(context, proven, originals), ...filesOfHooks(context, hooks, originals)], () => true),
      ...touched(filesOfGates(context, unproven, originals), isGoal),
      ...touched(filesOfGates(context, othersChecks, originals), () => false),
    ];
  });
}

/** The files that the gates ran as tests before the story, whatever they are called. */
export function testsOfGates(context: StoryContext): Promise<string[]> {
  const { services, workspace } = context;
  return inOriginals(workspace, new Set(workspace.work.paths), ({ read, list }) =>
    gatesOf(context).flatMap(({ command }) => services.testsNamedBy(command, read, list)),
  );
}
