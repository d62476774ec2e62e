import type { App } from '../core/browser.ts';
import { PLACEHOLDERS } from '../core/commit-subject.ts';
import type { Config } from '../core/config.ts';
import { MINUTE, parseDuration } from '../core/duration.ts';
import { RalphError } from '../core/errors.ts';
import type { Gate } from '../core/gate.ts';
import { withoutGaps } from '../core/objects.ts';
import type { RunOptions } from '../core/settings.ts';
import { isVaibhav, type Layer, loadLayers } from './layers.ts';
import { inGateOrder, mergeLayers, type Values } from './merge.ts';

const LOCK_FILES = '*.lock';
const LOCK_ADVICE = `Never edit lock files (${LOCK_FILES}) by hand: change them only through the package manager.`;

/** The project's config over the user's. Neither has to exist. */
export const loadConfig = async (root: string): Promise<Config> => configOf(await loadLayers(root));

export function configOf(layers: Layer[]): Config {
  const { values } = mergeLayers(layers);
  const own = layers.find(({ scope }) => scope === 'project');
  const neverTouch = values.boundaries?.never_touch ?? [];
  // These configs all list lock files, and enforcing that would refuse every new dependency.
  const advisory = own && isVaibhav(own.file) && own.values.boundaries?.never_touch?.includes(LOCK_FILES);
  return withoutGaps({
    file: own?.file,
    name: values.project?.name,
    defaults: defaultsOf(values),
    gates: gatesOf(values),
    rules: [...(values.rules ?? []), ...(advisory ? [LOCK_ADVICE] : [])],
    neverTouch: neverTouch.filter((glob) => !(advisory && glob === LOCK_FILES)),
    testGlobs: values.tests ?? [],
    commitTemplate: templateOf(values),
    app: appOf(values),
    engines: values.engines ?? {},
    reviewer: values.review?.engine,
    lastAttemptEngine: values.last_attempt,
    parallelGates: values.parallel_gates,
    setup: values.setup,
    copy: values.copy ?? [],
    sandbox: { writable: values.sandbox?.writable ?? [], hidden: values.sandbox?.hidden ?? [] },
    notify: values.notify ?? [],
    forge: values.forge,
    host: values.host,
    warnings: layers.flatMap(({ warnings }) => warnings),
  });
}

function templateOf({ commit_template: template }: Values): string | undefined {
  const unknown = template?.match(/\{+\w+\}+/g)?.find((name) => !PLACEHOLDERS.includes(name));
  if (!unknown) return template;
  throw new RalphError('config', `commit_template has ${unknown}, which Ralph cannot fill in.`, {
    next: `Use only these: ${PLACEHOLDERS.join(', ')}`,
  });
}

function defaultsOf(values: Values): RunOptions {
  const ms = (text?: string) => (text ? parseDuration(text) : undefined);
  return withoutGaps({
    prd: values.prd,
    progress: values.progress,
    promptFile: values.prompt_file,
    engine: values.engine,
    engineCommand: values.engine_command,
    model: values.model,
    fallback: values.fallback,
    escalate: values.escalate,
    maxIterations: values.max_iterations,
    maxAttempts: values.max_retries,
    autoCommit: values.auto_commit,
    pick: values.pick,
    review: values.review?.when,
    proof: values.proof,
    allowRed: values.allow_red,
    timeout: ms(values.timeout),
    idleTimeout: ms(values.idle_timeout),
    gateTimeout: ms(values.gate_timeout),
    maxCost: values.max_cost,
    maxTime: ms(values.max_time),
    reserve: values.reserve ? Number.parseFloat(values.reserve) / 100 : undefined,
    worktree: values.worktree,
    parallel: values.parallel,
    sandbox: values.sandbox?.enabled,
  });
}

function gatesOf({ commands = {} }: Values): Gate[] | undefined {
  const gates = Object.entries(commands)
    .map(
      ([name, { run, junit, paths = [] }]): Gate => ({
        name,
        command: run.trim(),
        ...(junit && { junit }),
        ...(paths.length > 0 && { paths }),
      }),
    )
    .filter(({ command }) => command !== '')
    .sort(inGateOrder);
  return gates.length > 0 ? gates : undefined;
}

function appOf({ app }: Values): App | undefined {
  if (!app) return undefined;
  const fault = (message: string, next: string) => new RalphError('config', message, { next });
  const { start, timeout } = app;
  if (!start)
    throw fault(
      '`app` in the config has no `start`.',
      'Name the command that starts the app, as in: start: npm run dev',
    );
  const url = app.url?.replace(/^(?!\w+:\/\/)/, 'http://');
  const tried = url?.replace(/\$\{?PORT\}?/g, '1');
  // A check clicks and types, so it must never meet a site that is in use.
  if (
    tried &&
    !(URL.canParse(tried) && /^(?:(?:.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(tried).hostname))
  )
    throw fault(
      `\`app.url\` is not on this machine: ${app.url}`,
      'Give the address at which `app.start` listens, such as http://localhost:5173.',
    );
  return { start, url, timeoutMs: (timeout && parseDuration(timeout)) || MINUTE };
}
