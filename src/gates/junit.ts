import type { TestReport } from '../core/gate.ts';
import { clip, oneLine } from '../core/text.ts';

type Outcome = TestReport[string];
type Document = () => Iterable<string> | AsyncIterable<string>;

const MAX_NAME = 500;

export function countOutcomes(report: TestReport): Record<Outcome, number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const outcome of Object.values(report)) counts[outcome]++;
  return counts;
}

/** The tests of one document in their order, or undefined where it is some other kind of XML. */
async function readCases(document: Document): Promise<{ name: string; outcome: Outcome }[] | undefined> {
  // In the bundle, a CommonJS module that is loaded late has only a default export.
  const { SaxesParser } = (await import('saxes')).default;
  const parser = new SaxesParser();
  const cases: { name: string; outcome: Outcome }[] = [];
  const open: { tag: string; name?: string }[] = [];
  let isJunit = false;
  parser.on('opentag', ({ name: tag, attributes }) => {
    const { name = '', classname, status = '' } = attributes as Record<string, string | undefined>;
    const current = open.at(-1)?.tag === 'testcase' ? cases.at(-1) : undefined;
    if (open.length === 0) isJunit = /^testsuites?$/.test(tag);
    if (tag === 'testcase') {
      // Node's own runner gives every test the class `test`, and tells them apart by their suites.
      const suites = open.filter((each) => each.tag === 'testsuite').map((each) => each.name);
      const owner = classname && classname !== 'test' ? [classname] : suites;
      const outcome = /^(skipped|disabled|notrun)$/.test(status) ? 'skipped' : 'passed';
      cases.push({ name: [...owner, name].filter(Boolean).join(' > '), outcome });
    } else if (current && (tag === 'failure' || tag === 'error')) current.outcome = 'failed';
    else if (current?.outcome === 'passed' && tag === 'skipped') current.outcome = 'skipped';
    open.push({ tag, name });
  });
  parser.on('closetag', () => open.pop());
  // Runners copy their tests' output into the report, with colour codes that XML forbids.
  parser.on('error', (error) => {
    if (!/disallowed character|malformed character entity|declaration must be at the start/.test(error.message))
      throw error;
  });
  for await (const chunk of document()) parser.write(chunk);
  parser.close();
  return isJunit ? cases : undefined;
}

/**
 * One report from JUnit documents. Undefined where there is none or one is broken: a part would pass for lost tests.
 * `root` is cut from names, so that they are the same in every worktree. Equal names are numbered.
 */
export async function parseJunit(documents: Document[], root: string): Promise<TestReport | undefined> {
  let entries: [string, Outcome][] | undefined;
  const seen = new Map<string, number>();
  for (const document of documents) {
    const cases = await readCases(document).catch(() => 'broken' as const);
    if (cases === 'broken') return undefined;
    if (!cases) continue;
    entries ??= [];
    for (const each of cases) {
      const name = clip(oneLine(each.name.replaceAll(`${root}/`, '')), MAX_NAME);
      const count = (seen.get(name) ?? 0) + 1;
      seen.set(name, count);
      entries.push([count === 1 ? name : `${name} (#${count})`, each.outcome]);
    }
  }
  return entries && Object.fromEntries(entries);
}
