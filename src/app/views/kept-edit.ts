import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../config/project.ts';
import { exec } from '../../sys/exec.ts';
import { withScratchDir } from '../../sys/scratch.ts';
import { withKeptEdit } from '../steering/apply-edit.ts';
import { visible } from './story-diff.ts';

/** What applying a kept edit would do to the plan. The edit may be an agent's, so the user has to see it first. */
export async function keptEditPatch(project: Project, name: string): Promise<{ patch: string }> {
  const { now, merged } = await withKeptEdit(project, name);
  return withScratchDir(async (cwd) => {
    fs.writeFileSync(path.join(cwd, 'now'), now.bytes);
    fs.writeFileSync(path.join(cwd, 'merged'), merged.bytes);
    const flags = ['--no-index', '--no-color', '--no-ext-diff', '--no-textconv', '--text'];
    const patch = String((await exec('git', ['diff', ...flags, 'now', 'merged'], { cwd })).stdout);
    return { patch: visible(/^@@.*/ms.exec(patch)?.[0].trimEnd() ?? '') };
  });
}
