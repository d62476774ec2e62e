import path from 'node:path';
import type { Project } from '../../config/project.ts';
import type { KeptAside } from '../../core/report.ts';
import { shellQuote } from '../../core/text.ts';
import { listKept } from '../../store/kept.ts';

export function keptAside({ stateDir, repo, root, cwd }: Project): KeptAside[] {
  const top = repo?.top ?? root;
  const typed = (...parts: string[]) => shellQuote(path.relative(cwd, path.join(...parts)).replace(/^-|^$/, './$&'));
  return listKept(stateDir).map(({ text, files: [first = '', ...others], folder, plan }) => {
    const discard = `rm -r ${typed(folder)}`;
    const copyBack =
      others.length === 0
        ? `mv ${typed(folder, first)} ${typed(top, first)}`
        : `cp -RP ${typed(folder)}/. ${typed(top)} && ${discard}`;
    const edit = plan && path.basename(folder);
    const restore = edit ? `ralph story apply ${edit}` : copyBack;
    return { text, saved: path.relative(cwd, folder), edit, restore, discard };
  });
}
