import { parseObject } from '../json.ts';
import { type Folder, folderAt } from './ecosystem.ts';
import { dependenciesOf, isModernYarn, LOCKFILES, managerOf } from './javascript.ts';

type Install = [lockfile: string, command: string];

/** Cargo, Go, Maven and Gradle are absent: they fetch what they need as they build. */
const INSTALLS: Install[][] = [
  [['deno.lock', 'deno install --frozen']],
  [
    ['uv.lock', 'uv sync --frozen'],
    ['poetry.lock', 'poetry install --no-interaction'],
    ['pdm.lock', 'pdm sync'],
    ['Pipfile.lock', 'pipenv sync --dev'],
  ],
  [['Gemfile.lock', 'BUNDLE_FROZEN=true bundle install']],
  [['composer.lock', 'composer install --no-interaction']],
  [['packages.lock.json', 'dotnet restore --locked-mode']],
];

function nodeInstalls(folder: Folder): Install[] {
  const manager = managerOf(folder);
  const frozen = manager === 'yarn' && isModernYarn(folder) ? '--immutable' : '--frozen-lockfile';
  if (manager !== 'npm') return LOCKFILES[manager].map((file) => [file, `${manager} install ${frozen}`]);
  const locked = LOCKFILES.npm.map((file): Install => [file, 'npm ci']);
  const needsPackages = dependenciesOf(parseObject(folder.read('package.json'))).length > 0 && !folder.has('deno.lock');
  // A new lockfile would land with the next story.
  return needsPackages ? [...locked, ['package.json', 'npm install --no-package-lock']] : locked;
}

/** The command that installs the locked dependencies in a fresh worktree, and the files that it depends on. */
export function detectSetup(root: string): { command: string; lockfiles: string[] } | undefined {
  const folder = folderAt(root);
  const found = [nodeInstalls(folder), ...INSTALLS].flatMap((installs) =>
    installs.filter(([lockfile]) => folder.has(lockfile)).slice(0, 1),
  );
  if (found.length === 0) return undefined;
  return { command: found.map(([, command]) => command).join(' && '), lockfiles: found.map(([lockfile]) => lockfile) };
}
