import { type ProveOptions, proveRange } from '../../app/prove/index.ts';
import { usageError } from '../../core/errors.ts';
import { line } from '../../core/line.ts';
import { fallsShort } from '../../core/proof.ts';
import { proofMarkdown, proofVerdictLines } from '../../core/proof-words.ts';
import { entryRows } from '../../tui/entries.ts';
import { outputWidth, print, printLines, printText } from '../../tui/output.ts';
import { type Handler, printJson } from '../context.ts';
import { interruptibly } from '../interrupt.ts';

export const prove: Handler<Partial<ProveOptions> & { markdown?: boolean }> = ({ flags, args, json, project }) =>
  interruptibly(async (signal) => {
    if (json && flags.markdown) throw usageError('--json and --markdown do not go together.', 'Leave one out.');
    // An agent in a run is asking about its own story, and not about those before it.
    const range = args[0] ?? (process.env.RALPH_STORY_ID ? 'HEAD' : undefined);
    const onProgress = (text: string) => printLines([line('tool', text)], process.stderr);
    const proof = await proveRange(await project(), { ...flags, range, signal, onProgress });
    if (signal.aborted) return 1;
    if (json) printJson({ ok: !fallsShort(proof), ...proof });
    else if (flags.markdown) printText(proofMarkdown(proof).trimEnd());
    else print(entryRows({ lines: proofVerdictLines(proof), tag: [], pending: false }, outputWidth()));
    return fallsShort(proof) ? 1 : 0;
  });
