import { editing } from '../../app/edit-lock.ts';
import { refuseWhileBusy } from '../../app/planning/live-run.ts';
import { addRule as append } from '../../config/add-rule.ts';
import { projectConfigFile } from '../../config/names.ts';
import { CONFIG_FILES } from '../../core/config.ts';
import { line } from '../../core/line.ts';
import { printLines } from '../../tui/output.ts';
import { type Invocation, printJson } from '../context.ts';

export async function addRule({ args, json, project: open }: Invocation): Promise<void> {
  const project = await open();
  const { file, rule, added } = await editing(project, () => {
    refuseWhileBusy(project, 'Tell this run with `ralph say "TEXT"`, and add the rule once it has ended.');
    const file = projectConfigFile(project.root) ?? (CONFIG_FILES[0] as string);
    return { file, ...append(project.root, { file, text: args.join(' ') }) };
  });
  if (json) printJson({ file, rule, added });
  else printLines([added ? line('good', `Added to ${file}: ${rule}`) : line('info', `${file} has that rule already.`)]);
}
