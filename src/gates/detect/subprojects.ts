// Projects in folders of a project, such as `src-tauri/` or `backend/`, whose tests its own commands do not run.
import { posix, resolve } from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { parseObject } from '../json.ts';
import { JUSTFILES } from '../trace/just.ts';
import { MAKEFILES } from '../trace/make.ts';
import { workspacesOf } from '../workspaces.ts';
import { type Ecosystem, type Folder, findFile, folderAt, isPassedOver } from './ecosystem.ts';
import { deno, node, scriptsOf } from './javascript.ts';
import { dotnet, go, gradle, maven, ruby, rust } from './languages.ts';
import { python } from './python.ts';

export const ECOSYSTEMS: Ecosystem[] = [deno, node, rust, go, python, maven, gradle, ruby, dotnet];

const MAX_DEPTH = 2;
const MANIFEST =
  /^(?:package\.json|deno\.jsonc?|Cargo\.toml|go\.mod|pyproject\.toml|setup\.py|manage\.py|requirements\.txt|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|Gemfile|.*\.(?:slnx?|[cf]sproj))$/;
/** A project in one of these is a sample, another's, or needs more than a checkout to run. */
const NOT_A_PART =
  /^(?:_.*|docs?|website|samples?|demos?|templates?|playgrounds?|bench(?:es|marks?)?|fuzz(?:ing)?|e2e|tests?|vendor|third[_-]?party|external|deps|archived?)$/i;
const TEST_FILE = /(?:^|[/._-])(?:tests?|specs?)[/._-]|Tests?\.\w+$/;

/** The outermost folders with a manifest. A repository of its own, such as a submodule, is another's. */
function projectFolders(folder: Folder, dir = '.', depth = 1): string[] {
  const names = folder.list(dir).filter((name) => !isPassedOver(name) && !NOT_A_PART.test(name));
  return names.flatMap((name) => {
    const child = posix.join(dir, name);
    const inside = folder.list(child);
    if (inside.includes('.git')) return [];
    if (inside.some((file) => MANIFEST.test(file))) return [child];
    return depth < MAX_DEPTH && inside.length > 0 ? projectFolders(folder, child, depth + 1) : [];
  });
}

/** Rust keeps most tests beside the code. */
const hasTests = (folder: Folder) =>
  findFile(folder, {
    test: (path) => TEST_FILE.test(path) || (path.endsWith('.rs') && /#\[[\w:]*test\b/.test(folder.text(path))),
  });

/** Whether the root's own test command of that ecosystem runs the tests in `dir`. */
function isCovered(root: Folder, dir: string, ecosystem: Ecosystem): boolean {
  if (!ecosystem(root)?.commands.test) return false;
  if (ecosystem === node) return workspacesOf(root, '.').includes(dir);
  if (ecosystem === rust) return /^\[workspace\]/m.test(root.text('Cargo.toml'));
  return ecosystem !== go;
}

/** Whether a script or a task of the root's tests goes there by itself. */
function isNamedByTests(root: Folder, dir: string, command: string): boolean {
  const scripts = [...scriptsOf(parseObject(root.read('package.json')))].filter(([name]) => name.includes('test'));
  const tasks = /^(?:make|just) /.test(command) ? [...MAKEFILES, ...JUSTFILES].map(root.text) : [];
  const words = [
    ...scripts
      .filter(([name]) => name === 'test' || scripts.some(([, text]) => text.includes(name)))
      .map(([, text]) => text),
    ...tasks,
  ]
    .flatMap((text) => text.split(/[\s'"=;&|()]+/))
    .map((word) => `${posix.normalize(word)}/`);
  return words.some((word) => word.startsWith(`${dir}/`));
}

export interface Subproject {
  dir: string;
  /** From the root. */
  test: string;
}

export const inFolder = (dir: string, command: string): string =>
  `cd ${shellQuote(dir.startsWith('-') ? `./${dir}` : dir)} && ${command}`;

/** `rootTest` is the root's own test command. */
export function subprojectsOf(root: string, rootTest = ''): Subproject[] {
  const top = folderAt(root);
  return projectFolders(top).flatMap((dir) => {
    const folder = folderAt(resolve(root, dir));
    const tests = ECOSYSTEMS.flatMap((ecosystem) => {
      const test = ecosystem(folder)?.commands.test;
      return test && !isCovered(top, dir, ecosystem) ? test : [];
    });
    const isDue = tests.length > 0 && !isNamedByTests(top, dir, rootTest) && hasTests(folder);
    return isDue ? { dir, test: inFolder(dir, tests.join(' && ')) } : [];
  });
}
