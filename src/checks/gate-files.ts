// Which files make up the gates and the commit hooks, and which of them the user has unlocked.
import type { CheckInput } from '../core/check.ts';
import type { GateFile } from '../core/gate.ts';
import { namesFile } from '../core/permission.ts';
import { shellQuote } from '../core/text.ts';
import { traceGate } from '../gates/trace/index.ts';
import { isAllowed } from './allowed.ts';

type Input = Pick<CheckInput, 'base' | 'hooks' | 'realPath' | 'job' | 'grants'>;

/** Files that a hook manager's hook hands over to. */
const HOOK_CONFIGS = [
  { mark: 'pre-commit.com', files: ['.pre-commit-config.yaml'] },
  { mark: 'lefthook', files: ['lefthook.yml', '.lefthook.yml', 'lefthook.yaml'] },
];

export const commandsOf = ({ job, grants }: Pick<Input, 'job' | 'grants'>): string[] =>
  [...job.gates, ...grants.verify].map(({ command }) => command);

/** The hooks that the base has: as commands to trace, and as files of which every byte and the mode count. */
export function hooksOf({ base, hooks: { files, commands, top } }: Input): { commands: string[]; whole: string[] } {
  const hooks = files.flatMap((path) => {
    const text = base.read(path);
    if (text === undefined) return [];
    const configs = HOOK_CONFIGS.flatMap(({ mark, files }) => (text.includes(mark) ? files : []));
    // A hook of a worktree is outside it, where the tracer does not go.
    const script = path.startsWith('/') ? text : `sh "$OLDPWD"/${shellQuote(path)}`;
    return {
      command: `cd ${top}\n${script}`,
      whole: [path, ...configs.map((name) => `${top}/${name}`.replace(/^\.\//, ''))],
    };
  });
  const configured = commands.map((command) => `cd ${top}\n${command}`);
  return {
    commands: [...hooks.map(({ command }) => command), ...configured],
    whole: hooks.flatMap(({ whole }) => whole),
  };
}

/** `allowed` is on purpose. `named` is only mentioned in the user's text, which a reviewer has to read as a request. */
export function permissionFor(input: Input, path: string): 'allowed' | 'named' | undefined {
  if (isAllowed(input, path)) return 'allowed';
  return namesFile(input.grants.texts, path, commandsOf(input)) ? 'named' : undefined;
}

/** The gate files of the base. A link is one, and so is what it leads to. */
export function listGateFiles(input: Input): { files: GateFile[]; allowed: string[]; named: string[] } {
  const { commands, whole } = hooksOf(input);
  const traced = [...new Set([...commandsOf(input), ...commands])].flatMap((one) => traceGate(one, input.base).files);
  const files = [...traced, ...whole.map((path) => ({ path }))].flatMap((file) => {
    const target = input.realPath(file.path);
    return target === file.path ? [file] : [file, { ...file, path: target }];
  });
  const paths = [...new Set(files.map(({ path }) => path))];
  const having = (wanted: string) => paths.filter((path) => permissionFor(input, path) === wanted);
  return { files, allowed: having('allowed'), named: having('named') };
}
