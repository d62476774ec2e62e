import { lookAtCheckout } from '../../app/look.ts';
import { line } from '../../core/line.ts';
import type { RunOptions } from '../../core/settings.ts';
import { printLines } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

export const look: Handler<RunOptions> = ({ flags: { sandbox }, args, json, project }) =>
  interruptibly(async (signal) => {
    const seen = await lookAtCheckout(await project(), args, { sandbox, signal });
    if (signal.aborted) return 1;
    const { findings, passed, evidence, screenshots, hasLooked } = seen;
    const ok = hasLooked && findings.every(({ consequence }) => consequence === 'review');
    if (json) printJson({ ok, ...seen });
    else
      printLines([
        ...passed.map((file) =>
          line('good', `${file} passes${evidence.includes(file) ? ', and fails without the work' : ''}`),
        ),
        ...findings.flatMap(({ consequence, text, advice }) => [
          line(consequence === 'fail' ? 'bad' : 'warning', text),
          ...(advice && consequence !== 'review' ? [line('output', advice)] : []),
        ]),
        ...(ok ? [line('good', 'The page has no new error')] : []),
        ...(screenshots.length > 0
          ? [line('info', 'Screenshots:'), ...screenshots.map((file) => line('output', file))]
          : []),
      ]);
    return ok ? 0 : 1;
  });
