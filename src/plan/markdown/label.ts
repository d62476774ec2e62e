// The first line of a task: `US-001: Title`, `**T-04**: Title`, `T005 [P] Title`, `Task 1.2: Title`.

export interface Label {
  id?: string;
  isTask: boolean;
  title: string;
  independent: boolean;
  /** What stands around the id, and after the title, to write another label like it. */
  shape: [string, string, string];
}

const NUMBER = String.raw`\d{1,6}(?:\.\d{1,4}){0,5}[a-z]?`;
const CODE = String.raw`[A-Z][A-Za-z]{0,11}(?:\d{0,3}[-_][A-Z]{1,12}){0,3}(?:\d{1,3}-|[-_])?${NUMBER}`;
const LABEL = new RegExp(
  String.raw`^((?:\*\*|~~|\[|\x60){0,2}(?:(Task|TASK|Step|STEP|Story|User Story|Feature) #?)?)(${CODE}|${NUMBER})` +
    String.raw`((?:\*\*|\]|\x60){0,2}(?:[:：]|[.)](?=[ *])| {1,3}[-–—](?= ))?(?:\*\*(?= ))? {0,9})`,
);

/** Ids that need no colon after them. `S3 bucket`, `UTF-8 support` and `3 retries` have none. */
const EVIDENT = /\d\.\d|^[A-Z]+[-_]?0\d|^T\d{3}|^US-?\d|^[A-Z]+-\d+[a-z]$|^T-\d/;

/** A value in JSON's quotes, which is how text that Markdown would misread is written. */
export function unquote(text: string): string {
  if (!/^".*"$/s.test(text)) return text;
  try {
    return String(JSON.parse(text));
  } catch {
    return text;
  }
}

/** A status symbol can stand before the id. */
const SYMBOL = /^[\p{Extended_Pictographic}✓]\ufe0f? +/u;

/** `✅ US-001: Title`, `Title ✅ Complete`, `Title [DONE]`. Without a tick, only capitals set the word apart from the title. */
export const DONE_SIGNS =
  /^[✅✔✓]\ufe0f? +| ?[✅✔✓]\ufe0f?(?: [*([]{0,2}(?:Done|DONE|Completed?|COMPLETED?)[*)\]]{0,2})?$| (?:[-–—] (?:DONE|COMPLETED?)|[([](?:DONE|COMPLETED?)[)\]])$/gu;

/** `US 002`, and an id whose hyphen has become a dash or got a backslash. `HTTP 404` and `Task 01` stay. */
const MISTYPED_ID =
  /^([*~[`]{0,4})(?:([A-Z]{1,12})(?:[‐‑‒–—−]|\\-)(?=\d)|([Uu][Ss])(?: ?[-‐‑‒–—−] ?| )(?=\d+[a-z]?(?:[:：*]| [-–—] |$)|0))/;

export function parseLabel(content: string): Label {
  const text = content
    .replace(SYMBOL, '')
    .replace(MISTYPED_ID, (_, lead, code, us) => `${lead}${code ?? us.toUpperCase()}-`);
  const [whole = '', lead = '', word, id = '', gap = ''] = LABEL.exec(text) ?? [];
  const separated = /[^ ]/.test(gap) || (gap !== '' && (word !== undefined || EVIDENT.test(id)));
  const hasId = (separated || (whole === text && (word !== undefined || /^[A-Z]+-\d+$/.test(id)))) && !/^P\d$/.test(id);
  let title = hasId ? text.slice(whole.length).replace(/^\[[ xX]\] /, '') : content;
  const tags = /^(?:\[[\w-]{1,12}\] {1,3}){1,4}/.exec(title)?.[0] ?? '';
  title = (tags.replace(/\[P\] +/, '') + title.slice(tags.length)).replace(DONE_SIGNS, '').trim();
  if (hasId && lead.includes('~~')) title = title.replace('~~', '');
  const staysBold = hasId && lead.includes('**') && !gap.includes('**');
  title = staysBold ? title.replace('**', '') : title.replace(/^\*\*([^*]+)\*\*/, '$1');
  return {
    id: hasId ? id : undefined,
    isTask: hasId && word?.toLowerCase() === 'task',
    title: unquote(title.trim()) || content,
    independent: tags.includes('[P]'),
    shape: hasId ? [lead.replace('~~', ''), gap || ': ', staysBold ? '**' : ''] : ['', ': ', ''],
  };
}

/** A label that reads back as this title and, where a label can hold it, this id. */
export function writeLabel({ id, title }: { id?: string; title: string }, shape: Label['shape']): string {
  const quoted = JSON.stringify(title).replaceAll('*', '\\u002a');
  const titles = /^[[`~]|[\p{Cc}\u2028\u2029]|#$|\(depends on/iu.test(title) ? [quoted] : [title, quoted];
  const shapes = id === undefined ? [] : [shape, ['', ': ', '']];
  const labelled = titles.flatMap((text) => shapes.map(([lead, gap, tail]) => `${lead}${id}${gap}${text}${tail}`));
  const readsAs = (wanted?: string) => (text: string) => {
    const label = parseLabel(text);
    return label.id === wanted && label.title === title;
  };
  return labelled.find(readsAs(id)) ?? titles.find(readsAs(undefined)) ?? quoted;
}
