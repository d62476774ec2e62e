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

/** It only prints or exits, like npm's placeholder test. A guess will do, and spares every command the shell parser. */
const isPlaceholder = (script: string): boolean =>
  script
    .replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|\d?>&\d|(?<!\S)#.*/g, '')
    .split(/[;&|()\n]/)
    .every((command) => /^\s*(@?(echo|printf|exit|true|false|:)(\s|$)|$)/.test(command));

function withCallees(script: string, scripts: Map<string, string>): string {
  const callees = [...script.matchAll(/\b(?:run|yarn|pnpm|task) ([\w:-]+)/g)].map(([, name = '']) => scripts.get(name));
  return [script, ...callees].join('\n');
}

/** It checks something, and then ends. `scripts` has the text of each by its name. */
export const isUsable = (script: string, scripts: Map<string, string>): boolean =>
  !isPlaceholder(script) && !WATCHES.test(withCallees(script, scripts));

/** The script, task or target that serves as a gate. */
export function pickScript(gate: GateName, scripts: Map<string, string>): string | undefined {
  const usable = NAMES[gate].filter((name) => isUsable(scripts.get(name) ?? '', scripts));
  return usable.find((name) => !FIXES.test(withCallees(scripts.get(name) ?? '', scripts))) ?? usable[0];
}
