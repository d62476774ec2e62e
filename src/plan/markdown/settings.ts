// What a Markdown plan says about itself: its name, its branch and its gates.
import { isCommand, nameGates, withoutBackticks } from '../commands.ts';
import type { Outline } from '../format.ts';
import { fold, KEYS } from '../words.ts';
import { fieldOf } from './fields.ts';
import { unquote } from './label.ts';
import type { Line } from './lines.ts';

const GATE_HEADINGS = ['qualitygates', 'validationcommands', ...KEYS.command];

function commandIn(line: Line): string[] {
  if (line.box) return [];
  const listed = line.kind === 'item' ? (/^`([^`]+)`(?:$|:| [-–—(#])/.exec(line.content)?.[1] ?? line.content) : '';
  const command = line.kind === 'code' ? line.content.replace(/^\$ /, '') : listed;
  return isCommand(command) ? [command] : [];
}

/** The lines of a fence are one script, where `cd` and `export` count for the lines below. */
function scriptIn(fence: Line, lines: Line[]): string[] {
  const rows: Line[] = [];
  for (let at = fence.index + 1, line = lines[at]; line && line.start < (fence.code?.end ?? 0); line = lines[++at]) {
    if (!line.content.startsWith('#')) rows.push(line);
  }
  const commands = rows.flatMap(commandIn);
  if (commands.length < rows.length || commands.some((command) => command.endsWith('\\'))) return [];
  return commands.some((command) => /^(?:cd|source) /.test(command)) && commands.length > 1
    ? [['set -e', ...commands].join('\n')]
    : commands;
}

const OPENING_HEADING = /^[\d. ]*(?:introduction|overview|summary|description|goal|purpose)\b/i;

/** The first paragraph under the title, or under a heading such as "Overview". */
function descriptionIn(own: Line[]): string | undefined {
  const opens = ({ section }: Line) => !section || section.level === 1 || OPENING_HEADING.test(section.content);
  const prose = own.filter(
    (line) => line.kind === 'text' && opens(line) && !/^[|<]|^\*\*[^*]+(?::\*\*|\*\*:)|^\w+: \S+$/.test(line.content),
  );
  const end = prose.findIndex(
    (line, at) => at > 0 && (line.afterBlank || line.index !== (prose[at - 1]?.index ?? 0) + 1),
  );
  return (
    prose
      .slice(0, end < 0 ? undefined : end)
      .map(({ content }) => content)
      .join(' ') || undefined
  );
}

/** `isOwn` tells the plan's own lines from those of its stories. */
export function readSettings(
  lines: Line[],
  isOwn: (line: Line) => boolean,
): Pick<Outline, 'project' | 'description' | 'branchName' | 'gates'> {
  const own = lines.filter((line) => !line.parent && line.kind !== 'code' && isOwn(line));
  const fields = own.flatMap((line) => fieldOf(line) ?? []);
  const frontMatter = fields.filter(({ line }) => line.kind === 'front-matter');
  const valuesIn = (from: typeof fields, names: string[]) =>
    from
      .filter(({ name, value }) => names.includes(name) && value !== '')
      .map(({ value }) => (value.startsWith('"') ? unquote(value) : withoutBackticks(value).replace(/^'(.*)'$/, '$1')));
  const title = own.find(({ level }) => level === 1)?.content.replace(/^(?:PRD|Plan|Tasks?): +/i, '');
  const named = title && !/^(?:implementation )?(?:plan|prd|tasks|todo)$/i.test(title) ? unquote(title) : undefined;
  const listed = own
    .filter(({ section }) => GATE_HEADINGS.includes(fold(section?.content.slice(0, 60) ?? '').replace(/^\d+/, '')))
    .flatMap((line) => (line.kind === 'fence' ? scriptIn(line, lines) : commandIn(line)));
  const commands = [
    ...valuesIn(frontMatter, KEYS.command),
    ...valuesIn(fields, KEYS.command).filter(isCommand),
    ...listed,
  ];
  return {
    project: valuesIn(frontMatter, KEYS.project)[0] ?? named,
    description: valuesIn(frontMatter, KEYS.description)[0] ?? descriptionIn(own),
    // A bare `Branch: main` in the text is a remark more often than an instruction.
    branchName: valuesIn(frontMatter, KEYS.branch)[0] ?? valuesIn(fields, ['branchname'])[0],
    gates: nameGates(commands.map((command) => ({ command }))),
  };
}
