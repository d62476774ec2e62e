import { RalphError } from '../core/errors.ts';
import { checkEncoding } from '../sys/text.ts';
import { formatsFor } from './formats/index.ts';
import { open, SplicedPlan } from './plan.ts';
import { Source } from './source.ts';

/** Reads a plan in any dialect. `file` names it in messages, and its extension suggests the format. */
export async function parsePlan(file: string, bytes: Uint8Array, list?: string): Promise<SplicedPlan> {
  const text = open(file, bytes);
  const refuse = (problem: string, next: string) => new RalphError('plan', `${file}: ${problem}`, { next });
  if (text.trim() === '')
    throw refuse('the file is empty', 'Restore it from git, or write a plan with `ralph prd create`.');
  if (text.includes('\0')) throw refuse('not a text file', 'Save the plan as UTF-8 text.');
  checkEncoding(file, bytes, 'plan');
  let fault: RalphError | undefined;
  for (const format of formatsFor(file, text)) {
    const { read } = await format.load();
    try {
      return new SplicedPlan(file, bytes, { read, text, list });
    } catch (error) {
      if (!(error instanceof RalphError)) throw error;
      fault ??= error;
    }
  }
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) throw new Source(file, text).conflict(conflict);
  if (/^\s*```(?:json|ya?ml)\s/.test(text) && !/\.md$/i.test(file))
    throw refuse('the plan is wrapped in a Markdown code fence', 'Remove the lines with ```.');
  throw fault ?? refuse('not a plan in JSON, YAML or Markdown', 'Turn it into one with `ralph prd convert`.');
}
