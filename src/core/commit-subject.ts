// The subject of a story's commit: by the user's template, the repository's convention, or Ralph's own.
import { commonest } from './objects.ts';
import type { Story } from './plan.ts';
import { clip, oneLine, slug } from './text.ts';

type Named = Pick<Story, 'id' | 'idKind' | 'title'>;

/** The limits that projects usually set. */
const [LONG, SHORT] = [72, 50];
const FEWEST_EXAMPLES = 3;
const CLEAR_MAJORITY = 2 / 3;

export const PLACEHOLDERS = ['{id}', '{title}', '{type}'];

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\(([^()]+)\))?!?: +/;

/** How the subjects of each convention start. The first that fits counts. */
const STARTS = {
  conventional: CONVENTIONAL,
  bracketedId: /^\[[A-Z][A-Z\d]*-\d+\]:? +/,
  idAndColon: /^[A-Z][A-Z\d]*-\d+: +/,
  id: /^[A-Z][A-Z\d]*-\d+ +/,
  emoji: /^(?:\p{Extended_Pictographic}\ufe0f?|:\w+:) */u,
  plain: /^/,
};
type Style = keyof typeof STARTS;
const STYLES = Object.keys(STARTS) as Style[];

const TYPES: [type: string, emoji: string, title: RegExp][] = [
  ['fix', '🐛', /^(?:fix|repair|correct)\b/i],
  ['docs', '📝', /^document\b/i],
  ['refactor', '♻️', /^refactor\b/i],
];

export interface SubjectRules {
  /** The latest subjects that people wrote in the repository. */
  recent: readonly string[];
  /** The config's `commit_template`. */
  template?: string;
}

export function subjectOf({ id, idKind, title }: Named): string {
  if (idKind === 'task') return oneLine(`Task ${id}: ${title}`);
  return idKind === 'declared' ? oneLine(`feat: [${id}] - ${title}`) : clip(oneLine(`feat: ${title}`), LONG);
}

/** The title in a subject, for a commit that has no body to say it. */
export function titleIn(subject: string, id: string): string {
  const start = [`feat: [${id}] - `, `Task ${id}: `, `[${id}] `, `${id}: `].find((one) => subject.startsWith(one));
  return start ? subject.slice(start.length) : subject.replace(CONVENTIONAL, '');
}

/** Cut after a word, and with nothing at its end that a linter takes for a full stop. */
function within(length: number, subject: string): string {
  const room = subject.slice(0, length + 1);
  const space = room.lastIndexOf(' ');
  const cut = space > length / 2 ? room.slice(0, space) : clip(room, length).slice(0, -1);
  return (subject.length > length ? cut : subject).replace(/[\s.,;:…-]+$/, '') || subject;
}

function partsOf({ title }: Pick<Story, 'title'>, given?: string) {
  const text = oneLine(title).replace(CONVENTIONAL, '');
  const [type = 'feat', emoji = '✨'] = TYPES.find(([, , words]) => words.test(text)) ?? [];
  return { text, type: given ?? CONVENTIONAL.exec(title)?.[1] ?? type, emoji };
}

const capitalised = (text: string) => text.replace(/^\p{Ll}(?=\p{Ll}*(?: |$))/u, (letter) => letter.toUpperCase());
/** A name such as `CSV` or `GitHub` stays as it is. */
const uncapitalised = (text: string) => text.replace(/^\p{Lu}(?![\p{L}\d]*\p{Lu})/u, (letter) => letter.toLowerCase());

function byConvention(story: Named, recent: readonly string[], kind?: string): string | undefined {
  const styleOf = (subject: string) => STYLES.find((style) => STARTS[style].test(subject));
  const style = commonest(recent.flatMap((one) => styleOf(one) ?? []));
  if (!style) return undefined;
  const texts = recent.filter((one) => styleOf(one) === style).map((one) => one.replace(STARTS[style], ''));
  if (texts.length < FEWEST_EXAMPLES || texts.length < recent.length * CLEAR_MAJORITY) return undefined;
  const isLower = texts.filter((text) => /^\p{Ll}/u.test(text)).length * 2 > texts.length;
  const { text, type, emoji } = partsOf(story, kind);
  const withId = (start: string) => (story.idKind === 'declared' ? start : '');
  const starts: Record<Style, string> = {
    conventional: `${type}: `,
    bracketedId: withId(`[${story.id}] `),
    idAndColon: withId(`${story.id}: `),
    id: withId(`${story.id} `),
    emoji: `${emoji} `,
    plain: '',
  };
  return within(LONG, oneLine(starts[style] + (isLower ? uncapitalised : capitalised)(text)));
}

export function filledIn(template: string, story: Named, kind?: string): string {
  const values = { id: story.id, title: story.title, type: partsOf(story, kind).type };
  return template.replace(/\{(id|title|type)\}/g, (_, name: keyof typeof values) => oneLine(values[name]));
}

/** What the usual `commit-msg` hooks ask for. */
function usualSubjects(story: Named, recent: readonly string[], kind?: string): string[] {
  const { text, type } = partsOf(story, kind);
  const scope = commonest(recent.flatMap((one) => CONVENTIONAL.exec(one)?.[2] ?? [])) ?? slug(story.id);
  const [lower, upper, { id }] = [uncapitalised(text), capitalised(text), story];
  const withIds = story.idKind === 'declared' ? [`${id}: ${upper}`, `[${id}] ${upper}`, `${id} ${upper}`] : [];
  const others = [`${type}: ${text.toLowerCase()}`, `${type}(${scope}): ${lower}`, `${type}: ${upper}`, upper];
  return [
    within(LONG, `${type}: ${lower}`),
    ...[`${type}: ${lower}`, ...others, ...withIds, `feat: ${lower}`, `chore: ${lower}`].map((one) =>
      within(SHORT, oneLine(one)),
    ),
  ];
}

/** A title at the start of a line could pass for a trailer, a comment or an order to `git rebase`. */
const isOnlyText = (subject: string) => !/^(?:$|Ralph-|#|\w+! )/.test(subject);

/** The subject to use, then those to try where a hook refuses it. `kind` takes the place of `feat` or `fix`. */
export function subjectsFor(story: Named, { recent, template }: SubjectRules, kind?: string): string[] {
  const own = template ? filledIn(template.trim().split('\n')[0] ?? '', story, kind).trim() : '';
  const first = byConvention(story, recent, kind) ?? subjectOf(story);
  const all = isOnlyText(own)
    ? [own, within(LONG, own), within(SHORT, own)]
    : [first, ...(first === subjectOf(story) ? [] : [within(SHORT, first)]), ...usualSubjects(story, recent, kind)];
  return [...new Set(all.filter(isOnlyText))];
}

/** The same for a commit that is no story's, given as `type: text`. A template that needs an id does not fit it. */
export function subjectsLike(subject: string, { recent, template }: SubjectRules): string[] {
  const named: Named = { id: 'ralph', idKind: 'position', title: subject };
  const { text, type } = partsOf(named);
  const line = template?.trim().split('\n')[0];
  const own = line && !line.includes('{id}') ? filledIn(line, { ...named, title: text }, type) : undefined;
  const all = [own ?? byConvention(named, recent) ?? subject, subject, ...usualSubjects(named, recent)];
  return [...new Set(all.filter(isOnlyText))];
}

/** Whether a subject has the story's title: in any case, or as much of it as there was room for. */
export function hasTitle(subject: string, story: Pick<Story, 'title'>): boolean {
  const [line, title] = [subject.toLowerCase(), within(Infinity, partsOf(story).text.toLowerCase())];
  const start = within(SHORT / 2, title);
  const rest = line.slice(line.indexOf(start)).replace(/[…"]+$/, '');
  return line.includes(title) || (line.includes(start) && line.length > SHORT / 2 && title.startsWith(rest));
}
