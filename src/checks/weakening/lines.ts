// For snapshots, and for tests that no parser reads. It cannot tell what a change means, so it reports when in doubt.
import type { FileEdit, Weakening } from '../../core/gate.ts';
import { plural } from '../../core/text.ts';
import { isFoundByRunner, isSnapshot } from './paths.ts';

interface Line {
  text: string;
  number: number;
  indent: number;
  /** The line that it is indented under, or that it annotates. */
  owner?: Line;
  isHook?: boolean;
}

const ANNOTATION = /^(@|#\[|\[\w)/;
const HOOK = /\b(before|set_?up|init\b|background)/i;
const STOPS_TESTS =
  /\b(return|exit\w*|if|unless|when|while|try|catch|rescue|continue|break|goto|only|todo|pending|abort|wip|x(it|test|describe|context)|(mark\w*)?(skip|disable|ignore|assum)\w*|enabled\w*|__END__)\b(?<!fun \w*)/i;

function linesOf(text = ''): Line[] {
  const lines = text
    .split('\n')
    .flatMap((raw, at): Line[] => (raw.trim() ? [{ text: raw.trim(), number: at + 1, indent: raw.search(/\S/) }] : []));
  const [outer, annotations]: [Line[], Line[]] = [[], []];
  for (const line of lines) {
    while ((outer.at(-1)?.indent ?? -1) >= line.indent) outer.pop();
    line.owner = outer.at(-1);
    line.isHook = line.owner?.isHook || HOOK.test(line.text) || annotations.some(({ isHook }) => isHook);
    outer.push(line);
    if (ANNOTATION.test(line.text) && !/[{=]$|\bfun /.test(line.text) && annotations.length < 20)
      annotations.push(line);
    else for (const annotation of annotations.splice(0)) annotation.owner = line;
  }
  return lines;
}

const keyOf = ({ owner, text }: Line) => `${owner?.text.slice(0, 200)}\n${text}`;

/** Returns a function that takes a line out of `lines`, and tells whether it was there. */
function poolOf(lines: Line[]): (line: Line) => boolean {
  const counts = new Map<string, number>();
  for (const key of lines.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (line) => (counts.set(keyOf(line), (counts.get(keyOf(line)) ?? 0) - 1).get(keyOf(line)) ?? 0) >= 0;
}

/** The first new line that may switch existing code off. Inside a new test, anything goes. */
function addedSwitch({ before, after }: FileEdit): Line | undefined {
  const [isOld, lines] = [poolOf(linesOf(before)), linesOf(after)];
  const added = new Set(lines.filter((line) => !isOld(line)));
  let comment: Line | undefined;
  for (const line of lines) {
    if (!added.has(line) && comment) return comment;
    if (!added.has(line)) continue;
    const code = line.text.replace(/"[^"]+"|`[^`]*`|^(\/\/|\*(?!\/)|# |import ).*/g, '');
    if (/\/\*|\*\/|"""|^=(begin|end)/.test(code) && !/\/\*.*\*\//.test(code)) comment = comment ? undefined : line;
    const isInOld = !line.owner || !added.has(line.owner);
    if (STOPS_TESTS.test(code) && (isInOld || line.isHook)) return line;
    // Any call may leave a test, so a step that is put into one must be an assertion, a variable or a row.
    if (
      isInOld &&
      line.owner &&
      /^[\w.]+\(.*\);?$/.test(code) &&
      !/assert|expect|should|verify|^(it|test)\(/i.test(code)
    )
      return line;
  }
  return undefined;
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
