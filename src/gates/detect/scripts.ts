import { commandsOf } from '../trace/shell.ts';
import type { GateName } from './ecosystem.ts';

/** What projects call each gate, the likeliest first. */
const NAMES: Record<GateName, string[]> = {
  lint: ['lint:check', 'lint-check', 'check:lint', 'lint', 'lint:ci', 'eslint'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'check:types', 'types:check', 'test:types', 'tsc', 'mypy'],
  test: ['test', 'tests', 'test:ci', 'test:run', 'test:once', 'test:unit', 'test-unit'],
  build: ['build'],
};

const WATCHES =
  /--watch(All)?(?![\w-]|[= ]false)|\b(tsc|jest|vitest|mocha|ava|rollup|webpack)\b[^&|;]* -w\b|\b(vitest (watch|dev)|cargo[ -]watch|nodemon|watchexec|entr|ptw|(cypress|playwright) open)\b|--ui\b/;
const FIXES = /--(fix|write|apply(-unsafe)?)(?![\w-])/;

/** It only prints or exits, like npm's placeholder test. */
const isPlaceholder = (script: string): boolean =>
  commandsOf(script).every(({ words }) => /^@?(echo|printf|exit|true|false|:)$/.test(words[0] ?? ''));

/** The script, task or target that serves as a gate. `scripts` has the text of each by its name. */
export function pickScript(gate: GateName, scripts: Map<string, string>): string | undefined {
  const withCallees = (script: string) =>
    [script, ...[...script.matchAll(/\b(?:run|yarn|pnpm|task) ([\w:-]+)/g)].map(([, n = '']) => scripts.get(n))].join(
      '\n',
    );
  const usable = NAMES[gate].filter((name) => {
    const script = scripts.get(name);
    return script !== undefined && !isPlaceholder(script) && !WATCHES.test(withCallees(script));
  });
  return usable.find((name) => !FIXES.test(withCallees(scripts.get(name) ?? ''))) ?? usable[0];
}
