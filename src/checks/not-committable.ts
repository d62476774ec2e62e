// Work that the gates would see, and that a commit here cannot hold.
import type { Guard, GuardFinding } from '../core/check.ts';
import { allowable } from './allowed.ts';
import { PUT_BACK } from './protected-paths.ts';

export const notCommittable: Guard = ({ leftOut, mixed, story }) => {
  const fail = (path: string, text: string, more?: Partial<GuardFinding>): GuardFinding => {
    return { kind: 'not-committable', consequence: 'fail', path, text, advice: PUT_BACK, ...more };
  };
  return [
    ...leftOut.flatMap(({ path: folder, cause, saved }) => {
      const [path, attachments] = [folder.slice(0, -1), saved ? [{ name: 'saved in', location: saved }] : undefined];
      if (cause === 'submodule') {
        const text = `it changed the submodule ${path}, where a clone would not find the change`;
        const aim = 'let it commit there, in a run without worktrees';
        return fail(path, text, { attachments, ...allowable({ story }, path, text, aim) });
      }
      const advice = 'Ralph has taken it out. Clone outside the project, or add it with `git submodule add`.';
      const text = `it cloned a repository into ${path}, whose files no commit here can hold`;
      return cause === 'clone' ? fail(path, text, { attachments, advice }) : [];
    }),
    ...mixed.map(({ path, isOverlooked, saved }): GuardFinding => {
      if (!isOverlooked) {
        const text = `committed whole, with your own uncommitted lines: ${path}`;
        return {
          kind: 'committed-whole',
          consequence: 'note',
          path,
          text,
          attachments: [{ name: 'yours is in', location: saved }],
        };
      }
      const text = `it changed lines of ${path} that you have changed, and told git to overlook`;
      return fail(path, text, { repair: { path } });
    }),
  ];
};
