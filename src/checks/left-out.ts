// Files that the agent wrote, and that the commit does not have.
import type { Check } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import { looksGenerated } from '../core/generated.ts';
import type { LeftOut } from '../core/left-out.ts';
import { listOf } from '../core/text.ts';

const CAUSES: Partial<Record<LeftOut['cause'], Omit<Finding, 'kind'>>> = {
  ignored: {
    consequence: 'review',
    risk: 'high',
    text: 'ignored by git, so not in the commit',
    advice:
      'The gates saw files that git ignores. Fail the work if a fresh clone would need one of them and could not generate it. The remedy is to change the ignore rules, as `git add -f` has no effect here.',
  },
  'ignored-data': { consequence: 'note', risk: 'low', text: 'the agent also made files that git ignores' },
  unpushed: {
    consequence: 'note',
    risk: 'high',
    text: 'a clone will not work until you push the new commit of this submodule',
  },
  'removed-by-gate': {
    consequence: 'review',
    risk: 'high',
    text: 'a gate or a hook undid what the agent wrote, so it is not in the commit',
    advice: 'Some of what the agent wrote has been undone. Fail the work if the story is not met without it.',
  },
  'gate-output': { consequence: 'note', text: 'the agent changed gate output, which is not in the commit' },
  'tool-folder': { consequence: 'note', risk: 'low', text: 'what a tool keeps for itself is not in the commit' },
};

export const leftOut: Check = ({ leftOut }) =>
  Object.entries(CAUSES).flatMap(([cause, finding]) => {
    const files = leftOut.filter((file) => file.cause === cause);
    if (files.length === 0) return [];
    const paths = files.map(({ path }) => path);
    const places = [...new Set(files.flatMap(({ saved }) => saved ?? []))];
    // The agent runs the gates too, and they clear away what they made then.
    const isOutput = cause !== 'ignored' && cause !== 'unpushed' && paths.every(looksGenerated);
    return {
      ...finding,
      ...(isOutput && { consequence: 'note', risk: 'low' }),
      kind: cause === 'ignored' ? 'files-ignored' : cause,
      text: `${finding.text}: ${listOf(paths, 20)}`,
      attachments:
        places.length > 0 ? places.slice(0, 3).map((location) => ({ name: 'saved in', location })) : undefined,
    };
  });
