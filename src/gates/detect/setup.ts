import { join } from 'node:path';
import { parseObject } from '../json.ts';
import { workspacesOf } from '../workspaces.ts';
import { type Folder, folderAt } from './ecosystem.ts';
import { dependenciesOf, isModernYarn, LOCKFILES, managerOf } from './javascript.ts';
import { virtualEnvironmentIn } from './python.ts';
import { inFolder, subprojectsOf } from './subprojects.ts';

type Install = [lockfile: string, command: string];

const PYTHON_INSTALLS: Install[] = [
  ['uv.lock', 'uv sync --frozen'],
  ['poetry.lock', 'poetry install --no-interaction'],
  ['pdm.lock', 'pdm sync'],
  ['Pipfile.lock', 'pipenv sync --dev'],
];

/** Cargo, Go, Maven and Gradle are absent: they fetch what they need as they build. */
const INSTALLS: Install[][] = [
  [['deno.lock', 'deno install --frozen']],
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

/** A plain virtual environment has no lockfile, and cannot be copied: it names the folder that it was made in. */
function pipInstalls(folder: Folder, checkout: Folder): Install[] {
  const venv = virtualEnvironmentIn(checkout);
  const requirements = folder.names.filter((name) => /^[\w.-]*requirements[\w.-]*\.txt$/.test(name));
  const manifest = folder.text('pyproject.toml');
  const extras = /^\[project\.optional-dependencies\]([\s\S]*?)(?=^\[|(?![\s\S]))/m
    .exec(manifest)?.[1]
    ?.match(/^(?:dev|tests?|lint)(?= *=)/gm);
  const isPackage =
    /^\[build-system\]/m.test(manifest) || (requirements.length === 0 && /^\[project\]/m.test(manifest));
  const wanted = [
    ...requirements.map((file) => `-r ${file}`),
    ...(isPackage ? [`-e '.${extras ? `[${extras}]` : ''}'`] : []),
  ];
  if (!venv || wanted.length === 0) return [];
  return [
    [
      requirements[0] ?? 'pyproject.toml',
      `python3 -m venv ${venv} && ${venv}/bin/python -m pip install ${wanted.join(' ')}`,
    ],
  ];
}

function installsIn(root: string, checkout: string): Install[] {
  const folder = folderAt(root);
  const python = [...PYTHON_INSTALLS, ...pipInstalls(folder, folderAt(checkout))];
  return [nodeInstalls(folder), python, ...INSTALLS].flatMap((installs) =>
    installs.filter(([lockfile]) => folder.has(lockfile)).slice(0, 1),
  );
}

/**
 * The command that installs the dependencies in a fresh worktree, and the files that it depends on.
 * `checkout` is the user's own, which shows how they install them.
 */
export function detectSetup(root: string, checkout = root): { command: string; lockfiles: string[] } | undefined {
  const members = workspacesOf(folderAt(root), '.');
  const parts = subprojectsOf(root).filter(({ dir }) => !members.includes(dir));
  const ofParts = parts.flatMap(({ dir }) =>
    installsIn(join(root, dir), join(checkout, dir)).map(
      ([lockfile, command]): Install => [`${dir}/${lockfile}`, `(${inFolder(dir, command)})`],
    ),
  );
  const found = [...installsIn(root, checkout), ...ofParts];
  if (found.length === 0) return undefined;
  return { command: found.map(([, command]) => command).join(' && '), lockfiles: found.map(([lockfile]) => lockfile) };
}
