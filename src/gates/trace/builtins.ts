import { foldersOf, moveTo, type Scope, type Tracer } from './scope.ts';
import { fields, SEPARATOR, UNKNOWN, type Value, wordsOf } from './values.ts';

type Assignments = [name: string, value: Value][];

function changeFolder(program: string, target: string | undefined, scope: Scope, tracer: Tracer): Assignments {
  // `popd` and `cd -` may return to any folder that was left.
  const left = scope.variables.get('OLDPWD') ?? [];
  const moved = moveTo(scope, target);
  const matched = moved.cwd.includes(UNKNOWN) ? [] : foldersOf(moved, tracer).map(({ cwd }) => cwd);
  const folders = program === 'popd' || target === '-' ? left : matched;
  return Object.entries({ PWD: folders.length > 0 ? folders : [moved.cwd], OLDPWD: [...left, scope.cwd] });
}

/** The variables that a command of the shell itself sets. Undefined for any other command. */
export function assignedBy([program = '', ...args]: string[], scope: Scope, tracer: Tracer): Assignments | undefined {
  const operands = args.filter((arg) => !/^[-+]./.test(arg));
  const lists = (scope.variables.get('@') ?? ['']).map(fields);
  const items = () => (scope.input ?? [UNKNOWN]).flatMap((text) => text.split('\n'));
  switch (program) {
    case 'cd':
    case 'pushd':
    case 'popd':
      return changeFolder(program, operands[0], scope, tracer);
    case 'shift': {
      // A loop may shift any number of times.
      const counts = (list: string[]) => (scope.inLoop ? [...list.keys(), list.length] : [Number(args[0] ?? 1)]);
      return [['@', lists.flatMap((list) => counts(list).map((count) => list.slice(count).join(SEPARATOR)))]];
    }
    case 'set':
      if (args.includes('--')) return [['@', [args.slice(args.indexOf('--') + 1).join(SEPARATOR)]]];
      return /^[^-+]/.test(args[0] ?? '') ? [['@', [args.join(SEPARATOR)]]] : [];
    case 'read': {
      const values = operands.length > 1 ? items().flatMap((line) => [line, ...wordsOf(line)]) : items();
      return operands.map((name) => [name, values]);
    }
    case 'mapfile':
    case 'readarray':
      return [[operands.at(-1) ?? 'MAPFILE', [items().join(SEPARATOR)]]];
    default:
      return program === 'printf' && args[0] === '-v' ? [[args[1] ?? '', [UNKNOWN]]] : undefined;
  }
}
