import { check } from '../../app/check.ts';
import { isGreen } from '../../core/gate.ts';
import type { RunOptions } from '../../core/settings.ts';
import { createPrinter } from '../../tui/printer.ts';
import { type Handler, printJson } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

export const runChecks: Handler<RunOptions> = ({ flags, json, project }) =>
  interruptibly(async (signal) => {
    const { show, flush } = createPrinter({ json: false, wanted: () => !json });
    const gates = await check(await project(), {
      ...flags,
      signal,
      onStart: (gate) => show({ type: 'gate-started', gate, at: Date.now() }),
      onResult: (result) => show({ type: 'gate-ended', result, at: Date.now() }),
    }).finally(flush);
    const ok = gates.every(isGreen) && !signal.aborted;
    if (json) printJson({ ok, gates });
    return ok ? 0 : 1;
  });
