import path from 'node:path';
import { type ConvertOptions, convertPrd } from '../../app/planning/convert.ts';
import { shellQuote } from '../../core/text.ts';
import { type Invocation, printJson } from '../context.ts';
import { suggest, withDialog } from '../dialog.ts';

export async function prdConvert(
  invocation: Invocation<Omit<ConvertOptions, 'file'> & { yes?: boolean }>,
): Promise<number> {
  const project = await invocation.project();
  return withDialog(invocation, async (dialog) => {
    const converted = await convertPrd(project, { ...invocation.flags, file: invocation.args[0] ?? '' }, dialog);
    if (!converted) {
      dialog.say('info', 'No file was changed.');
      return 1;
    }
    const file = path.relative(project.cwd, path.resolve(project.root, converted.file));
    suggest(dialog, invocation, 'Next:', converted.isDefault ? 'ralph run' : `ralph run --prd ${shellQuote(file)}`);
    if (invocation.json) printJson(converted);
    return 0;
  });
}
