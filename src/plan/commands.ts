// Tells commands from prose. A sentence run as a gate would fail for ever.
import type { Plan } from '../core/plan.ts';
import { KEYS } from './words.ts';

const PROGRAMS =
  /^(?:npm|npx|pnpm|pnpx|yarn|bunx?|node|deno|tsc|tsx|eslint|biome|prettier|vitest|jest|playwright|turbo|nx|python[\d.]*|pytest|uvx?|poetry|tox|ruff|mypy|pyright|cargo|go|golangci-lint|make|just|task|mvn|gradle|dotnet|swift|xcodebuild|bundle|rake|rspec|ruby|php|composer|mix|flutter|dart|zig|cmake|ctest|bazel|docker|curl|git|grep|rg|diff|cmp|jq|bash|sh|cd|source|shellcheck|terraform|test(?= +[-!])|\[|\.{1,2}\/\S+)(?:\s|$)/;

const PROSE_WORDS =
  /(?:^|\s)(?:the|that|is|are|must|should|shall|passes|pass|succeeds|works|returns|shows|exits|and|with|without|sure|manually|successfully|→)(?:[\s.,]|$)/;

/** Steps for a person: a server that never exits, a request to that server, or a placeholder to fill in. */
const MANUAL = /\s(?:dev|start|serve|(?:--)?watch)(?:\s|$)|\/\/(?:localhost|127\.0\.0\.1)\b|\s<[\w-]+>(?:\s|$)/;

const withoutEnvironment = (text: string) => text.replace(/^(?:[A-Z_][A-Z\d_]*=\S* +)+/, '');

function isProse(text: string): boolean {
  const unquoted = withoutEnvironment(text).replace(/"[^"]*"|'[^']*'|(?:^|\s)#.*/g, '""');
  if (/^(?:\p{Lu}\p{Ll}*(?:[\s:,]|$)|\p{Lu}+\s+\p{Ll}|[^\p{ASCII}]|manual$|none$|n\/a$)/u.test(unquoted)) return true;
  return PROSE_WORDS.test(unquoted) || /\p{L}\.$|\p{L}, \p{L}|\s\(\p{L}[\p{L} ,-]*\)$/u.test(unquoted);
}

export const withoutBackticks = (text: string): string => /^`([^`]+)`$/.exec(text)?.[1]?.trim() ?? text;

/** For a key that is meant for commands: anything that does not read as a sentence. */
export const mayBeCommand = (text: string): boolean => text !== '' && !isProse(text);

/** For a place that often holds prose: it must also start with a well-known program or a script, and run unattended. */
export const isCommand = (text: string): boolean =>
  PROGRAMS.test(withoutEnvironment(text)) && !isProse(text) && !MANUAL.test(text);

/** Whether text under the key with this folded name is to be run. */
export function accepts(name: string, text: string): boolean {
  if (KEYS.command.includes(name)) return text !== '';
  return name === 'verify' ? mayBeCommand(text) : isCommand(text);
}

/** A command that could be taken for prose is written under the key that leaves no doubt. */
export const verifyKey = (commands: readonly string[]): string =>
  commands.every(mayBeCommand) ? 'verify' : 'verifyCommands';

/** Gives each of a file's commands a name of its own, fit for a commit trailer. */
export function nameGates(gates: readonly { name?: string; command: string }[]): Plan['gates'] {
  const counts = new Map<string, number>();
  return [...new Map(gates.map((gate) => [gate.command, gate])).values()].map(({ name, command }) => {
    const base = name?.replace(/[^\w.:-]+/g, '-') || /\b(lint|typecheck|test|build)\b/.exec(command)?.[1] || 'plan';
    const count = (counts.get(base) ?? 0) + 1;
    counts.set(base, count);
    return { name: count === 1 ? base : `${base}-${count}`, command };
  });
}
