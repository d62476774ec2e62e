import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_FILES } from '../core/config.ts';
import { RalphError, usageError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { Git } from '../git/git.ts';

export interface Repo {
  top: string;
  gitDir: string;
  commonDir: string;
}

/** Where a project is. All paths are absolute. */
export interface Project {
  /** Defaults are found, and agents and gates run, from here. */
  root: string;
  /** The folder that relative paths in options start from. */
  cwd: string;
  /** The journal, the logs and the lock. */
  stateDir: string;
  /** Absent outside git. */
  repo?: Repo;
}

/** The project that `folder` is in: the nearest folder with a config, else the repository's root. */
export async function openProject(folder: string = process.cwd()): Promise<Project> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw usageError(`There is no folder ${folder}.`, 'Check the path.');
  }
  const cwd = fs.realpathSync(folder);
  const repo = await findRepository(cwd);
  const marks = repo ? CONFIG_FILES : [...CONFIG_FILES, '.ralph/state'];
  const root = ancestors(cwd, repo?.top).find((dir) => marks.some((mark) => fs.existsSync(path.join(dir, mark))));
  const settled = root ?? repo?.top ?? cwd;
  return {
    root: settled,
    cwd,
    repo,
    stateDir: repo ? path.join(repo.gitDir, 'ralph') : path.join(settled, '.ralph/state'),
  };
}

function ancestors(dir: string, top: string | undefined): string[] {
  const parent = path.dirname(dir);
  return dir === top || parent === dir ? [dir] : [dir, ...ancestors(parent, top)];
}

async function findRepository(cwd: string): Promise<Project['repo']> {
  const args = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir'];
  const { code, stdout, stderr } = await new Git(cwd, { LC_ALL: 'C' }).try(args);
  if (code !== 0 && /not a git repository/i.test(stderr)) return undefined;
  const [top, gitDir, commonDir] = stdout.toString('utf8').split('\n');
  if (code !== 0 || !top || !gitDir || !commonDir) {
    throw new RalphError('repository', `git cannot work in ${cwd}: ${oneLine(stderr)}`, {
      next: 'Start Ralph inside a checkout where `git status` works.',
    });
  }
  return { top, gitDir, commonDir: path.resolve(cwd, commonDir) };
}

/** A path from the command line, as a path from the project's root. */
export const fromRoot = ({ root, cwd }: Project, file: string): string =>
  path.relative(root, path.resolve(cwd, file)) || '.';

/** A path from the project's root, as git names it. Undefined for a file outside the repository. */
export function fromTop({ root, repo }: Project, file: string): string | undefined {
  const relative = path.relative(repo?.top ?? root, path.resolve(root, file));
  return relative === '..' || relative.startsWith('../') ? undefined : relative;
}

export const gitOf = ({ repo }: Project): Git | undefined => repo && new Git(repo.top);
