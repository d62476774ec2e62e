// Makes a gate run only some tests, by its environment. So it does not matter what stands between the gate and its runner.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { which } from '../../sys/which.ts';
import { importRootOf, pytestOptions } from './python.ts';

/** Paths are from the project's root. */
export interface Selection {
  files: string[];
  /** Go and Rust choose tests by name. Absent where some have none that is known. */
  names?: string[];
}

/** It is loaded into every Node process of a gate, as text, so it uses nothing but its arguments. */
function inNode(process: NodeJS.Process, files: string[] | undefined, load: NodeJS.Require): void {
  const { argv, env, execArgv } = process;
  const fs: typeof import('node:fs') = load('fs');
  const isSelected = (file: string) => !files || (fs.existsSync(file) && files.includes(fs.realpathSync(file)));
  if (env.RALPH_IN_TEST) return;
  const [script = '', ...args] = argv.slice(1);
  const program = script.includes('/node_modules/') ? (script.split('/').at(-1) ?? '').replace(/\.[cm]?js$/, '') : '';
  const onlyChecks = /^(?:vue-)?tsc$/.test(program) && args.includes('--noEmit');
  if (onlyChecks || /^(?:eslint|prettier|biome|oxlint|xo|standard|stylelint|tsd|knip|publint)$/.test(program))
    process.exit(0);
  // Neither some of the tests nor probed code reach a threshold of coverage.
  if (/^(?:c8|nyc)$/.test(program))
    argv.splice(2, Infinity, '--no-check-coverage', ...args.filter((arg) => !/^--(?:100|check-coverage)$/.test(arg)));

  // Node's own runner starts a process for each file.
  if (env.NODE_TEST_CONTEXT) {
    if (!isSelected(script)) process.exit(0);
    env.RALPH_IN_TEST = '1';
  } else if (files && execArgv.includes('--test')) {
    // Even to start Node for each of the other files takes seconds in a large suite.
    const { prototype } = load('child_process').ChildProcess;
    const { spawn } = prototype;
    prototype.spawn = function (options: { args: string[]; envPairs: string[] }) {
      const isOther =
        options.envPairs.some((pair) => pair.startsWith('NODE_TEST_CONTEXT=')) && !options.args.some(isSelected);
      return spawn.call(this, isOther ? { ...options, file: '/bin/sh', args: ['sh', '-c', ':'] } : options);
    };
  } else if (program === 'vitest' || program === 'jest') {
    env.RALPH_IN_TEST = '1';
    const takesValue =
      /^(?:-[crt]|--(?:config|root|rootDir|dir|project|selectProjects|reporters?|environment|env|pool|mode|exclude|shard|maxWorkers|testNamePattern|outputFile\S*|\S*[tT]imeout))$/;
    const isFilter = (arg: string, at: number) =>
      !/^-|^(?:run|watch|true|false)$/.test(arg) && !takesValue.test(args[at - 1] ?? '');
    const filters = args.filter(isFilter).map((filter) => filter.replace(/^\.\//, ''));
    const wanted = files?.filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
    if (wanted?.length === 0) process.exit(0);
    const options = args.filter(
      (arg, at) =>
        !/^--coverage(?:\.enabled)?(?:=true)?$|^--passWithNoTests$/.test(arg) && !(wanted && isFilter(arg, at)),
    );
    const patterns = (wanted ?? []).map((file) => (program === 'jest' ? file.replace(/[^\w/]/g, '\\$&') : file));
    const command = options[0] === 'run' ? options.splice(0, 1) : [];
    const noCoverage = program === 'jest' ? '--coverage=false' : '--coverage.enabled=false';
    argv.splice(2, Infinity, ...command, ...patterns, ...options, noCoverage, '--passWithNoTests');
  }
}

export interface Project {
  root: string;
  /** For the files that are written here. */
  dir: string;
  paths: readonly string[];
  changed: readonly string[];
}

/** Without a selection, all tests run. */
export function environmentFor(
  { root, dir, paths, changed }: Project,
  commands: readonly string[],
  selection: Selection | undefined,
): Record<string, string> {
  const { env } = process;
  const joined = (separator: string, ...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(separator);
  const files = selection?.files.map((file) => path.join(root, file));
  const preload = path.join(dir, 'preload.cjs');
  fs.writeFileSync(preload, `(${inNode})(process, ${JSON.stringify(files)}, require);`);

  const [cargo, names] = [which('cargo'), selection?.names];
  const filter = names?.map(shellQuote).join(' ');
  const shim = `[ "$1" = test ] && case " $* " in *" -- "*) set -- "$@" ${filter};; *) set -- "$@" -- ${filter};; esac`;
  fs.mkdirSync(path.join(dir, 'bin'), { recursive: true });
  if (cargo)
    fs.writeFileSync(
      path.join(dir, 'bin/cargo'),
      `#!/bin/sh\n${filter ? shim : ''}\nexec ${shellQuote(cargo)} "$@"\n`,
      { mode: 0o755 },
    );

  const roots = changed.flatMap((file) => (file.endsWith('.py') && importRootOf(root, file)) || []);
  return {
    PATH: joined(':', path.join(dir, 'bin'), env.PATH),
    NODE_OPTIONS: joined(' ', `--require ${JSON.stringify(preload)}`, env.NODE_OPTIONS),
    GOFLAGS: joined(' ', env.GOFLAGS, '-vet=off', names && `-run=^(${names.join('|')})$`),
    PYTEST_ADDOPTS: joined(' ', env.PYTEST_ADDOPTS, ...pytestOptions(root, paths, commands, selection?.files)),
    PYTHONPATH: joined(':', ...new Set(roots), env.PYTHONPATH),
    // A cache could hold other code than the files do, and a sync would point the user's own environment here.
    PYTHONDONTWRITEBYTECODE: '1',
    UV_NO_SYNC: '1',
    TURBO_FORCE: 'true',
    NX_SKIP_NX_CACHE: 'true',
    npm_config_verify_deps_before_run: 'false',
  };
}
