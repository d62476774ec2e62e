/** One rule, recipe, variable or directive of a makefile or a justfile. */
export interface Definition {
  /** Targets by their name, variables as `$(NAME)`. */
  names: string[];
  /** The prerequisites of a rule, or the value of a variable. */
  value: string;
  isRule?: boolean;
  needsArguments?: boolean;
  recipe: string[];
  /** What it means, free of comments and layout. */
  meaning: string;
  /** Its lines: `start` is the first, `end` is past the last. */
  start: number;
  end: number;
}

export const variable = (name: string): string => `$(${name})`;

/** Variables that reach a runner without being named in its command. */
export const ENVIRONMENT = ['PATH', 'PYTEST_ADDOPTS', 'GOFLAGS', 'NODE_OPTIONS'].map(variable);

export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

export interface Line {
  text: string;
  start: number;
  end: number;
}

/** Lines, with those that end in a backslash joined to the next. */
export function logicalLines(text: string): Line[] {
  const lines: Line[] = [];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const last = lines.at(-1);
    if (last?.text.endsWith('\\')) Object.assign(last, { text: `${last.text.slice(0, -1)} ${line}`, end: index + 1 });
    else lines.push({ text: line, start: index, end: index + 1 });
  }
  return lines;
}

export function addToRecipe(rule: Definition, line: Line): void {
  const command = squeeze(line.text);
  if (command === '' || /^#(?!!)/.test(command)) return;
  rule.recipe.push(command);
  // `@` only stops the command from being echoed.
  rule.meaning += `\n${command.replace(/^@/, '')}`;
  rule.end = line.end;
}
