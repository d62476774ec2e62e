interface Arguments {
  operands: string[];
  /** The words from the first operand on, options included. */
  rest: string[];
  has(...names: string[]): boolean;
  values(...names: string[]): string[];
}

/** Reads a program's arguments up to `--`. `valued` lists the options that take a value, with spaces between. */
export function parseArguments(args: string[], valued = '', { stopAtOperand = false } = {}): Arguments {
  const takesValue = new Set(valued.split(' '));
  const options: [name: string, value: string][] = [];
  const operands: string[] = [];
  let rest: string[] | undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    if (word === '--') {
      rest ??= args.slice(at + 1);
      break;
    }
    if (word.startsWith('-')) {
      const [name = '', ...inline] = word.split('=');
      options.push([name, inline.length === 0 && takesValue.has(name) ? (args[++at] ?? '') : inline.join('=')]);
      continue;
    }
    operands.push(word);
    rest ??= args.slice(at);
    if (stopAtOperand) break;
  }
  const values = (...names: string[]) => options.filter(([name]) => names.includes(name)).map(([, value]) => value);
  return { operands, rest: rest ?? [], values, has: (...names) => values(...names).length > 0 };
}

/** For a program whose own options end where the script or command that it runs begins. */
export const leadingOptions = (args: string[], valued = ''): Arguments =>
  parseArguments(args, valued, { stopAtOperand: true });
