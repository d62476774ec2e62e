import { type SplitOptions, splitStory } from '../../app/planning/split.ts';
import { type Invocation, printJson } from '../context.ts';
import { withDialog } from '../dialog.ts';

export async function storySplit(
  invocation: Invocation<Omit<SplitOptions, 'id'> & { yes?: boolean }>,
): Promise<number> {
  const [id = '', ...advice] = invocation.args;
  const project = await invocation.project();
  return withDialog(invocation, async (dialog) => {
    const stories = await splitStory(project, { ...invocation.flags, id, advice: advice.join(' ') }, dialog);
    if (!stories) dialog.say('info', 'No file was changed.');
    else if (invocation.json) printJson({ stories });
    return stories ? 0 : 1;
  });
}
