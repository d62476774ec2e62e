/** One rule, recipe, variable or directive of a makefile or a justfile. */
export interface Definition {
  /** Targets by their name, variables as `$(NAME)`. */
  names: string[];
  /** The prerequisites of a rule, or the value of a variable. */
  value: string;
  isRule?: boolean;
  /** The name of the make variable that it sets, and how. */
  assigns?: string;
  operator?: string;
  /** What the conditions around it read. */
  condition?: string;
  parameters?: string;
  recipe: string[];
  /** What it means, free of comments and layout. */
  meaning: string;
  /** Its lines: `start` is the first, `end` is past the last. */
  start: number;
  end: number;
}

/** Two texts of a gate file. With `onlyNew`, parts that the first has are left alone. */
export interface PartsChange {
  path: string;
  parts: string[];
  before: string;
  after: string;
  onlyNew?: boolean;
}

export interface Restored {
  kind: 'changed' | 'reformatted' | 'added';
  restored: string;
}

export const variable = (name: string): string => `$(${name})`;

/** Variables that reach a runner without being named in its command. */
export const ENVIRONMENT = ['PATH', 'PYTEST_ADDOPTS', 'GOFLAGS', 'NODE_OPTIONS'].map(variable);

export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

export function append<K, T>(lists: Map<K, T[]>, key: K, item: T): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Splits at a character that is outside all brackets, into at most `limit` pieces. */
export function splitOutside(text: string, separator: string, limit = Infinity): string[] {
  const pieces: string[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < text.length && pieces.length < limit; at++) {
    const char = text.charAt(at);
    if (char === separator && depth === 0) {
      pieces.push(text.slice(start, at));
      start = at + 1;
    } else if ('({'.includes(char)) depth++;
    else if (')}'.includes(char) && depth > 0) depth--;
  }
  return pieces.length < limit ? [...pieces, text.slice(start)] : pieces;
}

export interface Line {
  text: string;
  start: number;
  end: number;
}

/** Lines, with those that end in a backslash joined to the next. */
export function logicalLines(text: string): Line[] {
  const lines: Line[] = [];
  let continues = false;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const last = continues ? lines.at(-1) : undefined;
    continues = line.endsWith('\\');
    const own = continues ? line.slice(0, -1) : line;
    if (last) Object.assign(last, { text: `${last.text} ${own}`, end: index + 1 });
    else lines.push({ text: own, start: index, end: index + 1 });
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
