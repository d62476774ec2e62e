/** A command line, with the options that every command takes set apart. */
export interface CommandLine {
  project?: string;
  host?: string;
  json: boolean;
  /** The command, then its own arguments. */
  rest: string[];
}

/** The name that `--host` takes for this machine. */
export const LOCAL = 'local';

const WITH_VALUE = /^(?:(-p)(.+)?|(--project|--host)(?:=(.*))?)$/s;

/** Reads them as the parser does: anywhere before `--`. One that lacks its value is left for the parser to refuse. */
export function splitCommandLine(argv: readonly string[]): CommandLine {
  const line: CommandLine = { json: false, rest: [] };
  const words = [...argv];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, short, joined, long, assigned] = WITH_VALUE.exec(word) ?? [];
    const value = (short ?? long) && (joined ?? assigned ?? words.shift());
    if (value !== undefined) line[long === '--host' ? 'host' : 'project'] = value;
    else if (word === '--json') line.json = true;
    else line.rest.push(word, ...(word === '--' ? words.splice(0) : []));
  }
  return line;
}

const optionsEnd = (argv: readonly string[]): number => (argv.includes('--') ? argv.indexOf('--') : argv.length);

export const hasFlag = (argv: readonly string[], ...flags: string[]): boolean =>
  argv.slice(0, optionsEnd(argv)).some((word) => flags.includes(word));

export const withoutFlag = (argv: readonly string[], flag: string): string[] =>
  argv.filter((word, index) => word !== flag || index > optionsEnd(argv));
