import { shellQuote } from '../../core/text.ts';
import { type Ecosystem, type Folder, findFile, firstMatch, tomlName, when } from './ecosystem.ts';

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|pytest\.ini|tox\.ini|.*requirements.*\.txt)$/;

function managerOf(folder: Folder): string {
  const locks = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };
  const locked = Object.entries(locks).find(([, file]) => folder.has(file))?.[0];
  return (
    locked ?? firstMatch(folder.text('pyproject.toml'), { uv: /^\[tool\.uv\b/m, poetry: /^\[tool\.poetry\b/m }) ?? 'pip'
  );
}

export const virtualEnvironmentIn = (folder: Folder): string | undefined =>
  ['.venv', 'venv'].find((dir) => folder.list(`${dir}/bin`).includes('python'));

export const python: Ecosystem = (folder) => {
  const manifests = folder.names.filter((name) => MANIFEST.test(name));
  const isBare = manifests.length === 0 && !folder.has('manage.py');
  if (isBare && folder.has('package.json', 'Cargo.toml', 'go.mod', 'pom.xml', 'Gemfile')) return undefined;
  const first = findFile(folder, /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/);
  // Without a manifest, tests further down are likely those of another project.
  if (isBare && !/^([^/]+\/)?[^/]+$|^tests?\//.test(first ?? '')) return undefined;

  const declared = manifests.map((name) => folder.text(name).replace(/#.*/g, '')).join('\n');
  const uses = (tool: string, ...configs: string[]) =>
    new RegExp(`\\b${tool}\\b`).test(declared) || folder.has(...configs);
  const manager = managerOf(folder);
  const environment = virtualEnvironmentIn(folder);
  const plainPython = environment ? `${environment}/bin/python` : 'python3';
  const interpreter = manager === 'pip' ? plainPython : `${manager} run python`;
  const run = (command: string) => {
    if (manager !== 'pip') return `${manager} run ${command}`;
    if (environment) return `${interpreter} -m ${command}`;
    // As a module, pytest finds the code in the project's root without its being installed.
    return command === 'pytest' ? 'python3 -m pytest' : command;
  };

  const testCommand = () => {
    // pytest fails where it finds no tests, so it becomes a gate with the first of them.
    if (uses('pytest', 'pytest.ini', 'conftest.py'))
      return when(first || /^python_files/m.test(declared), run('pytest'));
    if (folder.has('manage.py')) return `${interpreter} manage.py test`;
    if (!first) return undefined;
    if (!/\bunittest\b.*TestCase|TestCase\)/.test(folder.text(first))) return run('pytest');
    const dir = /^(.*?)\//.exec(first)?.[1] ?? '.';
    const isPackage = dir === '.' || folder.list(dir).includes('__init__.py');
    return `${interpreter} -m unittest discover${isPackage ? '' : ` -s ${shellQuote(dir)}`}`;
  };
  const mypy = /^files\s*=/m.test(declared + folder.text('mypy.ini')) ? 'mypy' : 'mypy .';

  return {
    name: tomlName(folder.text('pyproject.toml'), 'project', 'tool.poetry'),
    language: 'Python',
    framework: firstMatch(declared, { Django: /\bdjango\b/i, FastAPI: /\bfastapi\b/i, Flask: /\bflask\b/i }),
    packageManager: manager,
    commands: {
      lint:
        when(uses('ruff', 'ruff.toml', '.ruff.toml'), run('ruff check .')) ??
        when(uses('flake8', '.flake8'), run('flake8')),
      typecheck:
        when(uses('mypy', 'mypy.ini', '.mypy.ini'), run(mypy)) ??
        when(uses('pyright', 'pyrightconfig.json'), run('pyright')),
      test: testCommand(),
    },
  };
};
