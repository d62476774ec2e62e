// Inside the sandbox git must be able to commit, yet nothing may change what git will run outside it.
import fs from 'node:fs';
import path from 'node:path';
import { readText, writeAtomic } from '../sys/files.ts';
import type { Rule } from './mounts.ts';

export interface Repository {
  workspace: string;
  gitDir: string;
  commonGitDir: string;
}

/**
 * Git would obey these files if they appeared, and only a file that exists can be made read-only.
 * So while a sandbox lives they do exist, with a content that changes nothing.
 */
const STAND_INS = { commondir: './\n', 'config.worktree': '' };
/** Removing a file unmounts it in every sandbox, so the last one to end does it. */
const sandboxesIn = new Map<string, number>();

function placeStandIns(gitDir: string): () => void {
  const standIns = Object.entries(STAND_INS).map(([name, content]) => ({ file: path.join(gitDir, name), content }));
  for (const { file, content } of standIns) if (!fs.existsSync(file)) writeAtomic(file, content, { durable: false });
  sandboxesIn.set(gitDir, (sandboxesIn.get(gitDir) ?? 0) + 1);
  return () => {
    const left = (sandboxesIn.get(gitDir) ?? 1) - 1;
    sandboxesIn.set(gitDir, left);
    if (left === 0) for (const { file, content } of standIns) if (readText(file) === content) fs.rmSync(file);
  };
}

const linkAt = (file: string): string | undefined =>
  fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(file) : undefined;

/** A mount protects the target of a link but not the link, which is put back instead. */
function rememberLink(file: string): () => void {
  const target = linkAt(file);
  return () => {
    if (target === undefined || linkAt(file) === target) return;
    fs.rmSync(file, { recursive: true, force: true });
    fs.symlinkSync(target, file);
  };
}

export function protectRepository({ workspace, gitDir, commonGitDir }: Repository): { rules: Rule[]; release(): void } {
  const own = (...names: string[]) => names.map((name) => path.join(gitDir, name));
  const shared = (...names: string[]) => names.map((name) => path.join(commonGitDir, name));
  for (const dir of shared('hooks', 'info', 'logs', 'refs/ralph')) {
    if (!linkAt(dir)) fs.mkdirSync(dir, { recursive: true });
  }
  const dotGit = path.join(workspace, '.git');
  const undo = [placeStandIns(gitDir), ...[dotGit, ...shared('hooks', 'config')].map(rememberLink)];
  return {
    rules: [
      // Where the workspace's git folder is one of these, the next rule overrides this one.
      ['read', [dotGit, commonGitDir]],
      ['write', [gitDir, ...shared('objects', 'refs', 'reftable', 'logs', 'lfs', 'rr-cache')]],
      ['read', shared('config', 'hooks', 'info', 'worktrees', 'refs/ralph')],
      ['read', own(...Object.keys(STAND_INS), 'gitdir', 'modules')],
    ],
    release() {
      for (const step of undo) step();
    },
  };
}
