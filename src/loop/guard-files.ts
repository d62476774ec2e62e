// What an agent may not change: Ralph's config, `never_touch` paths, and what a gate is.
import { CONFIG_FILES } from '../core/config.ts';
import type { Failure } from '../core/outcome.ts';
import { listOf } from '../core/text.ts';
import { isNamed, touchedGateFiles } from './gate-files.ts';
import { type StoryContext, tell } from './story-context.ts';

export interface Guarded {
  failure?: Failure;
  /** Gate files that the work changes, and keeps. */
  gateFiles: string[];
  /** One of them was changed without leave, in a gate that has never passed. */
  needsReview: boolean;
}

/** Puts back what the agent had no leave to change. `unseen` are changed files that git ignores. */
export async function guardFiles(context: StoryContext, unseen: readonly string[] = []): Promise<Guarded> {
  const { services, workspace, job } = context;
  const changed = new Set([...workspace.work.paths, ...unseen]);
  const config: string[] = CONFIG_FILES.filter((path) => changed.has(path));
  const bounded = [...changed].filter(
    (path) => !config.includes(path) && services.matches(path, job.settings.neverTouch),
  );
  const forbidden = [...config, ...bounded];
  const { repairs, offending, ...guarded } = await weighGateFiles(context, changed, forbidden);

  const undone = [...forbidden.map((path) => ({ path })), ...repairs];
  if (undone.length === 0) return guarded;
  const saved = await workspace.undo(undone);
  tell(context, { text: `put back ${listOf(undone.map(({ path }) => path))}`, saved });
  if (forbidden.length + offending.length === 0) return guarded;
  return { ...guarded, failure: violation(context, { config, bounded, gateFiles: offending }) };
}

/** Decides which changes to gate files stay. A repair without a `text` is the whole original. */
async function weighGateFiles(context: StoryContext, changed: ReadonlySet<string>, forbidden: readonly string[]) {
  const { services, workspace } = context;
  const repairs = new Map<string, { path: string; text?: string }>();
  const [offending, kept] = [new Set<string>(), new Set<string>()];
  let needsReview = false;

  for (const { file, before, firm, isHook } of await touchedGateFiles(context, changed)) {
    const { path } = file;
    if (forbidden.includes(path)) continue;
    // Several gates may each reach other parts of one file.
    const repair = repairs.get(path);
    const after = repair ? (repair.text ?? before) : workspace.read(path);
    // A hook is switched off by its mode alone.
    const restored = services.restoreGateFile(file, before, after) ?? (isHook && !repair ? before : undefined);
    if (restored === undefined) continue;
    const named = isNamed(context, path);
    if (named || !firm) {
      kept.add(path);
      needsReview ||= !named;
      continue;
    }
    repairs.set(path, { path, text: restored === before ? undefined : restored });
    if (!isReformatted(restored, after)) offending.add(path);
  }
  return { repairs: [...repairs.values()], offending: [...offending], gateFiles: [...kept], needsReview };
}

/** A formatter that swept the project is no offence. Layout can change what a script does, so it is still undone. */
function isReformatted(before: string, after: string | undefined): boolean {
  const gist = (text: string) => text.replace(/[\s'",;()]/g, '');
  return after !== undefined && after !== before && gist(before) === gist(after);
}

/** The reason also tells the user how to allow the change, as it is what they read when the story is blocked. */
function violation({ job }: StoryContext, paths: Record<'config' | 'bounded' | 'gateFiles', string[]>): Failure {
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
