/** One rule, recipe, variable or directive of a makefile or a justfile. */
export interface Definition {
  /** Targets by their name, variables as `$(NAME)`. */
  names: string[];
  /** The prerequisites of a rule, or the value of a variable. */
  value: string;
  isRule?: boolean;
  /** An alias or a module of a justfile, which runs other recipes. */
  isAlias?: boolean;
  /** The name of the make variable that it sets, and how. */
  assigns?: string;
  operator?: string;
  /** What the conditions around it read. */
  condition?: string;
  parameters?: string;
  recipe: string[];
  /** What it means, free of comments and layout. */
  meaning: string;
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

/** Lines, with those that end in a backslash joined to the next. */
export const logicalLines = (text: string): string[] => text.replace(/\\\r?\n/g, ' ').split(/\r?\n/);

/** It may be lenient, as a file that was only reformatted is put back too. */
export function differsInLayout(before: string, after: string): boolean {
  const gist = (text: string) => text.replace(/^[ \t]*(#(?!!)|\/\/).*|\\$/gm, '').replace(/[\s'",;()]/g, '');
  return before !== after && gist(before) === gist(after);
}

export function addToRecipe(rule: Definition, line: string): void {
  const command = squeeze(line);
  if (command === '' || /^#(?!!)/.test(command)) return;
  rule.recipe.push(command);
  // `@` only stops the command from being echoed.
  rule.meaning += `\n${command.replace(/^@/, '')}`;
}
