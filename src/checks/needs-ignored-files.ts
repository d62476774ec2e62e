// Gates that are only green thanks to files which the agent made, and the commit will not have.
import type { Check } from '../core/check.ts';
import { isGreen } from '../core/gate.ts';
import { isLogOrCache } from '../core/generated.ts';
import type { LeftOut } from '../core/left-out.ts';
import { clipMiddle, listOf } from '../core/text.ts';

const ON_DISK: LeftOut['cause'][] = ['ignored', 'ignored-data', 'gate-output'];

export const needsIgnoredFiles: Check = async ({ base, work, job, gates, leftOut, local, redOn }) => {
  const made = new Set(
    leftOut.flatMap(({ path, cause }) => (ON_DISK.includes(cause) && !isLogOrCache(path) ? path : [])),
  );
  if (made.size === 0 || !job.settings.autoCommit) return [];
  const older = local.ignored.filter((path) => !made.has(path));
  const withoutAny = await redOn(work.commit, gates.filter(isGreen));
  const without = older.length > 0 ? await redOn(work.commit, withoutAny, older) : withoutAny;
  // A gate that is red there even with these files has another reason, such as a path that it insists on.
  const redAnyway = await redOn(work.commit, without, [...older, ...made]);
  const guilty = without.filter(({ name }) => !redAnyway.some((other) => other.name === name));
  // The agent may have regenerated files that the project has always needed.
  const proven = guilty.filter(({ command }) => job.green.includes(command));
  const [first] = guilty;
  if (!first || (await redOn(base.commit, proven, older)).length > 0) return [];
  return [
    {
      kind: 'needs-ignored-files',
      consequence: 'fail',
      text: `the ${first.name} gate fails in a fresh clone, which lacks these files that git ignores: ${listOf([...made], 10)}`,
      advice: `Change the ignore rules, so that what the project needs is committed: \`git add -f\` has no effect here. Where a file must stay out of git, make the project work without it. In a fresh clone the gate said:\n\n${clipMiddle(first.output ?? '', 3000)}`,
    },
  ];
};
