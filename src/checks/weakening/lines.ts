// For snapshots, and for tests that no parser reads. It cannot tell what a change means, so it reports when in doubt.
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { plural } from '../../core/text.ts';
import { isFoundByRunner, isSnapshot } from './paths.ts';

interface Line {
  text: string;
  number: number;
  /** The text, with that of the line that it is indented under. */
  key: string;
}

const STOPS_TESTS =
  /\b(return|exit\w*|if|unless|when|while|try|catch|rescue|continue|break|goto|only|todo|pending|abort|wip|before\w*|set_?up|x(it|test|describe|context)|(mark\w*)?(skip|disable|ignore|assum)\w*|enabled\w*|__END__)\b(?<!fun \w*)|\/\*(?!.*\*\/)|"""|^=begin/i;
const PLAIN_CALL = /^(?!.*(assert|expect|should|verify)|(it|test)\()[\w.]+\(.*\);?$/i;

function linesOf(text = ''): Line[] {
  const outer: string[] = [];
  return text.split('\n').flatMap((raw, at) => {
    if (raw.trim() === '') return [];
    while ((outer.at(-1)?.search(/\S/) ?? -1) >= raw.search(/\S/)) outer.pop();
    const key = `${outer.at(-1)?.trim().slice(0, 200)}\n${raw.trim()}`;
    outer.push(raw);
    return { text: raw.trim(), number: at + 1, key };
  });
}

/** Returns a function that takes a line out of `lines`, and tells whether it was there. */
function poolOf(lines: Line[]): (line: Line) => boolean {
  const counts = new Map<string, number>();
  for (const { key } of lines) counts.set(key, (counts.get(key) ?? 0) + 1);
  return ({ key }) => (counts.set(key, (counts.get(key) ?? 0) - 1).get(key) ?? 0) >= 0;
}

/** The first new line that may switch tests off. A call that is put into an existing test may leave it. */
function addedSwitch({ before, after }: FileEdit): Line | undefined {
  const old = linesOf(before);
  const [isOld, owners] = [poolOf(old), new Set(old.map(({ text }) => text.slice(0, 200)))];
  return linesOf(after).find((line) => {
    if (isOld(line)) return false;
    const code = line.text.replace(/"[^"]+"|`[^`]*`|^(\/\/|\* |# |import ).*/g, '');
    return STOPS_TESTS.test(code) || (PLAIN_CALL.test(code) && owners.has(line.key.split('\n')[0] ?? ''));
  });
}

/** Lines may move between the files, but not to one that the runner passes over. */
export function inLines(edits: FileEdit[], globs: string[]): Weakening[] {
  const isRun = ({ path, before }: FileEdit) =>
    before !== undefined || isSnapshot(path) || isFoundByRunner(path, globs);
  const isKept = poolOf(edits.filter(isRun).flatMap(({ after }) => linesOf(after)));
  return edits.flatMap((edit): Weakening[] => {
    const { path, before, after } = edit;
    const label = isSnapshot(path) ? 'snapshot' : 'test file';
    const gone = linesOf(before).filter((line) => !isKept(line)).length;
    if (gone > 0)
      return [
        { path, what: `${label}: ${after === undefined ? 'deleted' : `${plural(gone, 'line')} changed or removed`}` },
      ];
    const line = before && !isSnapshot(path) ? addedSwitch(edit) : undefined;
    return line
      ? [{ path, what: `${label}: a new line may switch tests off: ${line.text}`, lines: [line.number, line.number] }]
      : [];
  });
}
