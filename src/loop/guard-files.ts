// What an agent may not change: Ralph's config, `never_touch` paths, and what a gate is.
import { CONFIG_FILES } from '../core/config.ts';
import type { GateFile } from '../core/gate.ts';
import type { Failure } from '../core/outcome.ts';
import { namesFile } from '../core/permission.ts';
import { listOf, shellQuote } from '../core/text.ts';
import { checksOf, type Desk, gatesOf, isApproved, tell } from './desk.ts';
import type { Workspace } from './ports.ts';

type Scene = Pick<Desk, 'shop' | 'workspace' | 'job' | 'story'>;

export interface Guarded {
  failure?: Failure;
  /** Gate files that the work changes, and keeps. */
  gateFiles: string[];
  /** One of them was changed without leave, in a gate that has never passed. */
  needsReview: boolean;
}

/** Files that a hook manager's hook hands over to. */
const HOOK_CONFIGS = [
  { mark: 'pre-commit.com', files: ['.pre-commit-config.yaml'] },
  { mark: 'lefthook', files: ['lefthook.yml', '.lefthook.yml', 'lefthook.yaml'] },
];

/** Only what the user wrote or approved counts, which leaves out notes and stories that an agent added. */
export function isNamed(scene: Scene, path: string): boolean {
  const { shop, job, story } = scene;
  const own = isApproved(scene, story) ? [story.title, story.description, ...story.criteria] : [];
  const prompt = job.settings.source === 'prompt' ? [shop.userPrompt().approved] : [];
  return namesFile(
    [...own, ...prompt, job.advice],
    path,
    gatesOf(scene).map(({ command }) => command),
  );
}

function hookFiles({ shop, workspace }: Scene, hooks: readonly string[], read: Workspace['read']): GateFile[] {
  return hooks.flatMap((hook) => {
    const configs = HOOK_CONFIGS.flatMap(({ mark, files }) => (read(hook)?.includes(mark) ? files : []));
    const reached = shop.traceGate(`sh ${shellQuote(hook)}`, read, workspace.list);
    return [...[hook, ...configs].map((path) => ({ path })), ...reached];
  });
}

/** The gate files as they are now. */
export async function protectedFiles(scene: Scene): Promise<GateFile[]> {
  const { shop, workspace } = scene;
  const traced = gatesOf(scene).flatMap(({ command }) => shop.traceGate(command, workspace.read, workspace.list));
  return [...traced, ...hookFiles(scene, await workspace.hooks(), workspace.read)];
}

/** Traces the gates as they were before the story. Tracing cannot wait, so it is repeated until it has all it reads. */
async function traceOriginals(desk: Desk, changed: ReadonlySet<string>) {
  const { shop, workspace, job, story, ledger } = desk;
  // A gate that has never passed may be what needs mending. In a loop without a plan, though, it is the goal.
  const isFirm = (command: string) => job.settings.source === 'prompt' || job.green.includes(command);
  const firm = [...job.gates.filter(({ command }) => isFirm(command)), ...checksOf(desk, story)];
  const othersChecks =
    ledger.plan?.stories.flatMap((other) => (other.state === 'open' ? checksOf(desk, other) : [])) ?? [];
  const loose = [...job.gates, ...othersChecks].filter((gate) => !firm.some(({ command }) => command === gate.command));
  const hooks = await workspace.hooks();
  const originals = new Map<string, string | undefined>();
  for (;;) {
    const missing = new Set<string>();
    const read = (path: string) => {
      if (changed.has(path) && !originals.has(path)) missing.add(path);
      return changed.has(path) ? originals.get(path) : workspace.read(path);
    };
    const trace = (gates: typeof firm) =>
      [...new Set(gates.map(({ command }) => command))].flatMap((command) =>
        shop.traceGate(command, read, workspace.list),
      );
    const files = [
      ...[...trace(firm), ...hookFiles(desk, hooks, read)].map((file) => ({ file, firm: true })),
      ...trace(loose).map((file) => ({ file, firm: false })),
    ].filter(({ file }) => changed.has(file.path));
    const traced = files.map((one) => ({ ...one, before: read(one.file.path), isHook: hooks.includes(one.file.path) }));
    if (missing.size === 0) return traced;
    for (const path of missing) originals.set(path, await workspace.original(path));
  }
}

/** Puts back what the agent had no leave to change. `unseen` are changed files that git ignores. */
export async function guardFiles(desk: Desk, unseen: readonly string[] = []): Promise<Guarded> {
  const { shop, workspace, job } = desk;
  const changed = new Set([...workspace.work.paths, ...unseen]);
  const config: string[] = CONFIG_FILES.filter((path) => changed.has(path));
  const bounded = [...changed].filter((path) => !config.includes(path) && shop.matches(path, job.settings.neverTouch));
  const undone = new Map<string, string | undefined>([...config, ...bounded].map((path) => [path, undefined]));
  const forbidden = new Set(undone.keys());
  const kept = new Set<string>();
  let needsReview = false;

  for (const { file, firm, before, isHook } of changed.size > 0 ? await traceOriginals(desk, changed) : []) {
    const { path } = file;
    // Adding what did not exist is fine.
    if (before === undefined || forbidden.has(path)) continue;
    const after = undone.has(path) ? (undone.get(path) ?? before) : workspace.read(path);
    // A hook is switched off by its mode alone.
    const restored = shop.restoreGateFile(file, before, after) ?? (isHook ? before : undefined);
    if (restored === undefined) continue;
    const named = isNamed(desk, path);
    if (firm && !named) undone.set(path, restored === before ? undefined : restored);
    else kept.add(path);
    needsReview ||= !firm && !named;
  }

  const guarded = { gateFiles: [...kept], needsReview };
  if (undone.size === 0) return guarded;
  const saved = await workspace.undo([...undone].map(([path, text]) => ({ path, text })));
  const gateFiles = [...undone.keys()].filter((path) => !forbidden.has(path));
  tell(desk, { text: `put back ${listOf([...undone.keys()])}`, saved });
  return { ...guarded, failure: violation(desk, { config, bounded, gateFiles }) };
}

/** The reason also tells the user how to allow the change, as it is what they read when the story is blocked. */
function violation({ job }: Desk, paths: Record<'config' | 'bounded' | 'gateFiles', string[]>): Failure {
  const { config, bounded, gateFiles } = paths;
  const where = { plan: 'the story', task: 'the task', prompt: 'the prompt' }[job.settings.source];
  const reasons = [
    config.length > 0 && `it changed ${listOf(config)}, Ralph's config, which only you can change`,
    bounded.length > 0 && `it changed ${listOf(bounded, 5)}; to allow that, narrow never_touch in the config`,
    gateFiles.length > 0 && `it changed a gate, in ${listOf(gateFiles, 5)}; to allow that, name the file in ${where}`,
  ];
  const detail = `Ralph put back ${listOf([...config, ...bounded, ...gateFiles])}. Do the work without that change. If it cannot be done so, say that you are blocked.`;
  return { cause: 'guard', reason: reasons.filter(Boolean).join('; and '), detail };
}
