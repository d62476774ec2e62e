// Matches what an agent cites to the tests that it may mean.
import type { Test } from './tests.ts';

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether `cited` is this test's name, which may come after its file and its suites, and before one of its cases. */
export function isNamed({ name, suites, source }: Test, cited: string): boolean {
  const pieces = name.split(/\$\{[^}]*\}|%[a-z#]|\$\w+/).map((piece) => wordsOf(piece).join(' '));
  const around = new Set(wordsOf(`${source.path} ${suites.join(' ')} test tests in`));
  if (pieces.join('') === '') return false;
  const pattern = new RegExp(`^(.*?)(?:^| )${pieces.join('.*')}(?: |$)(.*)$`, 'u');
  const forms = [cited, cited.replace(/\[.*\]\s*$/, ''), cited.replace(/(\bTest\w+)\/.*/, '$1')];
  return forms.some((form) => {
    const [whole, before = '', after = ''] = pattern.exec(wordsOf(form.slice(0, 300)).join(' ')) ?? [];
    return whole !== undefined && wordsOf(`${before} ${after}`).every((word) => around.has(word));
  });
}
