// One question to a planning agent, asked again while its answer cannot be used.
import { type AgentResult, engineLabel } from '../../core/agent.ts';
import { stanceOf } from '../../core/claim.ts';
import { formatTime, HOUR, MINUTE } from '../../core/duration.ts';
import { RalphError } from '../../core/errors.ts';
import { fill } from '../../core/template.ts';
import { clip, clipMiddle, oneLine } from '../../core/text.ts';
import { runAgent } from '../../engines/index.ts';
import { detectProject } from '../../gates/index.ts';
import { mask } from '../../sys/secrets/mask.ts';
import { confinementFor } from '../confinement.ts';
import { template } from '../prompts.ts';
import { learnSecrets } from '../secrets.ts';
import type { Reading } from './answer.ts';
import type { Planner } from './planner.ts';
import { bullets } from './stories.ts';
import { withoutTrace } from './workspace.ts';

/** The first answer, and two corrections. */
const TRIES = 3;
const MAX_PROBLEMS = 20;
const MAX_QUOTED_ANSWER = 60_000;

interface Question<T> {
  /** What the user is told that the agent is doing. */
  label: string;
  task: string;
  /** Files that the agent may be tempted to write itself. */
  files?: string[];
  read(answer: string): Reading<T> | Promise<Reading<T>>;
}

export async function consult<T>(planner: Planner, { label, task, files, read }: Question<T>): Promise<T> {
  const { project, config, engine, dialog } = planner;
  const gates = config.gates ?? detectProject(project.root).gates;
  const frame = {
    task,
    gates: bullets(gates.map(({ name, command }) => `${name}: ${command}`)),
    rules: bullets(config.rules),
  };
  await learnSecrets(project, config);
  let usable: Reading<T> = { problems: [] };
  let last = { answer: '', problems: [] as string[] };
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    const prompt = fill(template('plan-frame'), {
      ...frame,
      problems: bullets(last.problems.slice(0, MAX_PROBLEMS)),
      answer: clipMiddle(last.answer, MAX_QUOTED_ANSWER),
    });
    const answer = await call(planner, mask(prompt), {
      files,
      label: attempt === 1 ? label : `${label}, try ${attempt} of ${TRIES}`,
    });
    if (answer instanceof RalphError) {
      if (usable.value === undefined) throw answer;
      break;
    }
    const reading = await read(answer);
    if (reading.value !== undefined) usable = reading;
    if (reading.problems.length === 0) break;
    last = { answer, problems: reading.problems };
    if (attempt < TRIES) dialog.say('quiet', `Sending the answer back: ${summary(reading.problems)}`);
  }
  if (usable.value === undefined) {
    throw new RalphError(
      'failed',
      `${engineLabel(engine)} gave no usable answer in ${TRIES} tries: ${summary(last.problems)}`,
      {
        next: `No file was changed. Try again, or with another --model. It ended with: ${clip(oneLine(last.answer.slice(-300)), 300) || 'nothing'}`,
      },
    );
  }
  for (const problem of usable.problems) dialog.say('warning', problem);
  return usable.value;
}

const summary = ([first = '', ...others]: string[]) =>
  clip(oneLine(first), 300) + (others.length > 0 ? ` (and ${others.length} more)` : '');

/** The agent's own words, or why there are none. */
async function call(
  planner: Planner,
  prompt: string,
  { label, files = [] }: Pick<Question<unknown>, 'label' | 'files'>,
): Promise<string | RalphError> {
  const { config, engine, setup, dialog } = planner;
  const result = await dialog.during(`${label} (${engineLabel(engine)})`, (onActivity) =>
    withoutTrace(planner, files, async (where) =>
      runAgent(
        {
          engine,
          prompt,
          cwd: where.root,
          env: { RALPH_ROLE: 'plan' },
          timeoutMs: config.defaults.timeout ?? 2 * HOUR,
          idleTimeoutMs: config.defaults.idleTimeout ?? 20 * MINUTE,
          onActivity,
          signal: dialog.signal,
        },
        { ...setup, sandbox: await confinementFor(where, config, engine.name) },
      ),
    ),
  );
  if (result.end !== 'finished') return faultOf(result, engineLabel(engine));
  const message = result.finalMessages.join('\n\n').replaceAll('\r\n', '\n');
  const stance = stanceOf(message, prompt, []);
  if (stance?.kind === 'blocked') {
    return new RalphError('failed', `The agent declined: ${stance.reason}`, {
      next: 'No file was changed. Settle that, and try again.',
    });
  }
  // The prompt has an example of an answer in it, and some CLIs echo their prompt.
  return message.replaceAll(prompt.replaceAll('\r\n', '\n').trim(), '').trim();
}

function faultOf({ end, failure }: AgentResult, engine: string): RalphError {
  if (!failure) {
    const [what, key] =
      end === 'idle' ? ['stayed silent for too long', 'idle_timeout'] : ['ran out of time', 'timeout'];
    return new RalphError('failed', `${engine} ${what}.`, {
      next: `No file was changed. Try again, or raise \`${key}\` in the config.`,
    });
  }
  const { kind, message, remedy, resetsAt } = failure;
  const again = resetsAt ? `Try again after ${formatTime(resetsAt, Date.now())}` : 'Try again';
  const advice = kind === 'too-long' ? 'Give it a shorter document.' : `${again}, or with another --engine.`;
  return new RalphError('engine', `${engine} failed: ${clip(oneLine(message), 500)}`, {
    next: `No file was changed. ${remedy ?? advice}`,
  });
}
