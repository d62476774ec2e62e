// The real loop, on a clock of its own, with effects that only return what they are told to.
import { apply, initialState } from '../../src/core/fold.ts';
import { NO_MEMORY } from '../../src/core/memory.ts';
import { drive } from '../../src/loop/drive.ts';

export const START = Date.UTC(2026, 0, 1, 23);
export const GATE = { name: 'test', command: 'npm test' };

export const outline = (id, more) => ({ id, title: `Story ${id}`, dependsOn: [], state: 'open', ...more });

const candidate = { claim: { complete: true }, evidence: { gates: [], findings: [] }, content: 'files' };
export const VERIFIED = { kind: 'verified', candidate };
export const FAILED = { kind: 'failed', failure: { cause: 'gate', reason: 'the test gate failed', gate: GATE } };
export const deferred = (kind, more) => ({ kind: 'deferred', failure: { kind, message: kind, ...more } });

export function startOf({ stories = [outline('A')], memory = NO_MEMORY, held, ...settings } = {}) {
  const defaults = { source: 'plan', engines: [{ name: 'claude' }], maxAttempts: 3, slots: 1, pick: 'priority' };
  return {
    type: 'run-started',
    at: START,
    run: 'run',
    planKey: 'plan',
    options: {},
    settings: { ...defaults, isolated: settings.slots > 1, ...settings },
    gates: [GATE],
    stories,
    held,
    memory,
  };
}

/**
 * `attempt(job, now)` gives an outcome, with the `ms`, `costUsd` and `quota` of its agent if those matter.
 * `controls` are `[ms, control]`. `effects({ host, takes })` replaces any of the effects. After `killAt` ms nothing more
 * happens, and there is no ending. Returns the ending, the state, the events, and each job with when it began.
 */
export async function simulate({ attempt = () => VERIFIED, land, shelve, controls = [], onJob, ...more }) {
  const { effects: ownEffects, killAt = Infinity, ...settings } = more;
  let kill;
  const killed = new Promise((resolve) => {
    kill = resolve;
  });
  const start = startOf(settings);
  const state = initialState(structuredClone(start));
  const [events, jobs, letters] = [[start], [], controls.toSorted(([a], [b]) => a - b)];
  let [now, timers, isWoken, turns] = [START, [], false, 0];

  const takes = (ms, signal) =>
    new Promise((resolve) => {
      timers.push({ at: now + ms, resolve });
      signal?.addEventListener('abort', resolve);
    });

  const host = {
    state,
    now: () => now,
    emit(body) {
      events.push({ ...structuredClone(body), at: now });
      apply(state, { ...body, at: now });
    },
    async listen() {
      if (++turns > 5000) throw new Error('The run does not end');
      while (letters[0]?.[0] <= now - START) host.emit({ type: 'control-received', control: letters.shift()[1] });
    },
    async sleep(until = Infinity) {
      await new Promise(setImmediate);
      if (!isWoken) {
        now = Math.max(now, Math.min(until, START + (letters[0]?.[0] ?? Infinity), ...timers.map(({ at }) => at)));
        if (now === Infinity) throw new Error('The run waits for ever');
        if (now - START > killAt) await new Promise(() => kill());
        for (const { at, resolve } of timers) if (at <= now) resolve();
        timers = timers.filter(({ at }) => at > now);
        await new Promise(setImmediate);
      }
      isWoken = false;
    },
    wake() {
      isWoken = true;
    },
    interruption() {},
    consult: async () => false,
  };

  const effects = {
    baselineGates: async () => ({ results: [] }),
    async attempt(job, signal) {
      const engine = [job.engine.name, job.engine.model].filter(Boolean).join(':');
      const { story, settings } = job;
      jobs.push({ ...job, label: engine, ms: now - START });
      onJob?.(job, state, now);
      const { ms = 1000, costUsd, quota, ...outcome } = attempt({ ...job, label: engine, n: jobs.length }, now);
      await takes(ms, signal);
      const healthy = outcome.kind !== 'deferred';
      host.emit({ type: 'agent-ended', story, role: 'implement', engine, healthy, usage: { costUsd }, quota });
      const work = settings.isolated ? `work-${story}` : undefined;
      return { story, outcome: { ...(signal.aborted ? { kind: 'interrupted' } : { ...outcome, engine }), work } };
    },
    async land(job, { evidence }) {
      await takes(300);
      const failure = land?.(job);
      return failure ? { ...failure, work: job.work } : { kind: 'landed', commit: `${now}`, complete: true, evidence };
    },
    shelve: async (job, suspect) => shelve?.(job, suspect) ?? {},
    async amend({ kind, story }) {
      const marked = (one) => (one.id === story ? { ...one, state: kind === 'done' ? 'done' : 'open' } : one);
      const stories = state.stories.map(({ id, title, dependsOn, state }) => marked({ id, title, dependsOn, state }));
      if (kind === 'add') stories.push(outline(`N${stories.length}`));
      host.emit({ type: 'plan-changed', stories, by: 'user' });
    },
  };

  const ending = await Promise.race([killed, drive(host, { ...effects, ...ownEffects?.({ host, takes }) })]);
  return { ending, state, events, jobs, ms: now - START };
}
