// Any sequence of steering commands changes only the stories that were named. The model is a list of titles.
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Session } from '../../src/app/run/session.ts';
import { steer } from '../../src/app/steering/steer.ts';
import { overview } from '../../src/app/views/overview.ts';
import { openProject } from '../../src/config/project.ts';
import { amendPlan } from '../../src/core/amend.ts';
import { carryOver } from '../../src/core/carry-over.ts';
import { JOURNAL_VERSION } from '../../src/core/events.ts';
import { identityOf } from '../../src/core/identity.ts';
import { memoryOf } from '../../src/core/memory.ts';
import { outlinesOf } from '../../src/core/plan.ts';
import { effectsOf } from '../../src/loop/effects.ts';
import { LocalPlanStore } from '../../src/plan-store/local.ts';
import { keyOf, readPlanFile } from '../../src/plan-store/plans.ts';
import { readLatestRun } from '../../src/store/journal.ts';
import { newRunId } from '../../src/store/runs.ts';
import { parse } from '../plan/support.js';
import { project } from '../support/project.js';

const TITLES = ['Log in', 'Log out', 'Pay', 'Ship'];
const each = (write) => TITLES.map((title, at) => write(title, at + 1));
const FORMATS = {
  'ids.json': JSON.stringify({
    userStories: each((title, n) => ({
      id: `US-00${n}`,
      title,
      acceptanceCriteria: [`${title} shows`],
      passes: false,
    })),
  }),
  'bare.json': JSON.stringify(each((title) => ({ title, description: `About ${title}`, passes: false }))),
  'numbers.json': JSON.stringify({ tasks: each((title, id) => ({ id, title, status: 'pending' })) }),
  'bare.yaml': `tasks:\n${each((title) => `  - title: ${title}\n    completed: false\n`).join('')}`,
  'list.md': each((title) => `- [ ] ${title}\n`).join(''),
  'criteria.md': each((title) => `- [ ] ${title}\n  - [ ] ${title} shows\n`).join(''),
  'speckit.md': each((title, n) => `- [ ] T00${n} ${title}\n`).join(''),
  'headings.md': each((title, n) => `### US-00${n}: ${title}\n\nAbout ${title}\n\n- [ ] ${title} shows\n\n`).join(''),
};

const commands = (...kinds) =>
  fc.array(fc.record({ kind: fc.constantFrom(...kinds), pick: fc.nat(11) }), {
    minLength: 4,
    maxLength: 12,
    size: 'max',
  });

/** Changes the model as `kind` should, and returns the request. `id` is what the user saw for `story`. */
function ask(model, kind, story, id, n) {
  const named = model.filter(({ names }) => names.includes(story.title));
  const set = (change) => named.forEach((one) => void Object.assign(one, change(one)));
  const fresh = (title, from) => ({
    done: false,
    skipped: false,
    said: [],
    ...from,
    title,
    names: [...(from?.names ?? []), title],
  });
  if (kind === 'add') {
    model.push(fresh(`Extra ${n}`));
    return { kind, story: { title: `Extra ${n}` } };
  }
  const [whole] = named;
  const isWhole = named.length === 1;
  const isDone = named.every(({ done }) => done);
  if (kind === 'split') {
    if (!isWhole || isDone) return undefined;
    const parts = ['front', 'back', 'rest']
      .slice(0, 2 + (n % 2))
      .map((word) => ({ title: `${whole.title} ${word} ${n}` }));
    model.splice(model.indexOf(whole), 1, ...parts.map(({ title }) => fresh(title, whole)));
    return { kind, story: id, parts };
  }
  if ((kind === 'skip' && isDone) || (kind === 'fix' && !isDone)) return undefined;
  const text = `Words ${n}`;
  if (kind === 'done') set(() => ({ done: true }));
  else if (kind === 'skip') set(() => ({ skipped: true }));
  else set(({ said }) => ({ done: false, skipped: false, said: kind === 'reopen' ? said : [...said, text] }));
  return { kind, story: id, ...(kind === 'retry' && { note: text }), ...(kind === 'fix' && { text }) };
}

const modelOf = () => TITLES.map((title) => ({ title, names: [title], done: false, skipped: false, said: [] }));

/** A run whose agent has the plan, so that requests queue. `catchUp` is the moment between two iterations. */
async function startRun(opened, planFile) {
  const run = newRunId(opened.stateDir, Date.now());
  const plan = await readPlanFile(opened, planFile);
  const settings = { source: 'plan', planFile, maxAttempts: 3 };
  const memory = memoryOf(readLatestRun(opened.stateDir)?.state);
  const start = { version: JOURNAL_VERSION, run, planKey: keyOf(opened, plan), settings, memory, gates: [] };
  const session = new Session(opened.stateDir, { start: { ...start, options: {}, stories: outlinesOf(plan) } }, {});
  const { state, emit } = session;
  const onChange = (stories, by) => emit({ type: 'plan-changed', stories, by });
  const effects = effectsOf({
    planStore: new LocalPlanStore({ project: opened, settings, known: { plan }, onChange }),
  });
  emit({ type: 'attempt-started', story: 'elsewhere', slot: 0 });
  async function catchUp() {
    await session.listen();
    for (let amendment = state.amendments[0]; amendment; amendment = state.amendments[0])
      emit({
        type: 'amendment-ended',
        amendment,
        refusal: await effects.amend(amendment, state.stories.map(identityOf)),
      });
  }
  await catchUp();
  async function end() {
    await catchUp();
    emit({ type: 'run-ended', reason: 'stopped', exitCode: 1 });
    session.close();
    expect(state.refusals).toBeUndefined();
  }
  return { listen: () => session.listen(), catchUp, end };
}

test.for(Object.entries(FORMATS))('commands change only the stories that they name: %s', async ([prd, text]) => {
  const p = project({ 'prd.json': null }, { git: false });
  const opened = await openProject(p.root);
  const kinds = ['split', 'split', 'done', 'done', 'skip', 'retry', 'reopen', 'fix', 'add', 'run', 'catch up'];
  const property = fc.asyncProperty(fc.boolean(), commands(...kinds), async (isRunning, steps) => {
    fs.rmSync(opened.stateDir, { recursive: true, force: true });
    p.write(prd, text);
    const model = modelOf();
    const start = () => startRun(opened, prd);
    let run = isRunning ? await start() : undefined;
    for (const [n, { kind, pick }] of steps.entries()) {
      if (kind === 'run') run = await (run ? run.end() : start());
      else if (kind === 'catch up') await run?.catchUp();
      else {
        const { stories } = await overview(opened, { prd });
        const story = stories[pick % stories.length];
        const control = ask(model, kind, story, story.id, n);
        if (control) await steer(opened, control, { prd });
        await run?.listen();
      }
    }
    await (run ?? (await start())).end();

    const { stories, plan } = await overview(opened, { prd });
    const found = stories.map(({ title, state, skipped = false, messages = [] }) => {
      return { title, done: state === 'done', skipped, said: messages.map(({ text }) => text) };
    });
    expect(found).toEqual(model.map(({ names, ...story }) => story));
    const before = await parse(prd, text);
    const words = plan.stories.flatMap(({ description, criteria }) => [description, ...criteria]).join('\n');
    for (const { title, description = '', criteria } of before.stories) {
      for (const kept of [description, ...criteria]) expect(words).toContain(kept);
      const same = plan.stories.find((story) => story.title === title);
      if (same) expect([same.description ?? '', same.criteria]).toEqual([description, criteria]);
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 20 });
});

test.for(Object.entries(FORMATS))(
  "a branch's changes outlive a story added in the checkout: %s",
  async ([file, text]) => {
    const base = await parse(file, text);
    const users = base.add({ title: 'By hand' });
    const summary = ({ stories }) =>
      stories.flatMap(({ title, state, description, criteria, dependsOn }) =>
        title === 'By hand'
          ? []
          : [
              [
                title,
                state,
                description,
                criteria,
                dependsOn.map((id) => stories.find((one) => one.id === id).title).sort(),
              ],
            ],
      );
    const property = fc.property(commands('split', 'done', 'reopen'), (steps) => {
      const model = modelOf();
      const runs = steps.slice(0, 5).reduce((plan, { kind, pick }, n) => {
        const story = plan.stories[pick % plan.stories.length];
        const control = ask(model, kind, story, story.id, n);
        return control ? amendPlan(plan, control) : plan;
      }, base);
      expect(summary(carryOver(users, runs, base))).toEqual(summary(runs));
    });
    fc.assert(property, { seed: 17, numRuns: 20 });
  },
);
