import type { Gate } from '../../core/gate.ts';
import { oneLine, slug } from '../../core/text.ts';
import { type Ecosystem, type Facts, folderAt, GATE_NAMES } from './ecosystem.ts';
import { ECOSYSTEMS, subprojectsOf } from './subprojects.ts';
import { just, make } from './task-runners.ts';

export type Detected = Facts & { gates: Gate[] };

const TASK_RUNNERS: Ecosystem[] = [just, make];

/** What a project's files say about it. It starts no process. */
export function detectProject(root: string): Detected {
  const folder = folderAt(root);
  const find = (ecosystems: Ecosystem[]) => ecosystems.flatMap((detect) => detect(folder) ?? []);
  // A package.json is often there only for a formatter or the assets, so the ecosystem with tests leads.
  const findings = find(ECOSYSTEMS).sort((a, b) => Number(!a.commands.test) - Number(!b.commands.test));
  const [main] = findings;
  const runners = find(TASK_RUNNERS);
  const gates: Gate[] = GATE_NAMES.flatMap((name) => {
    // What the project wrote down for itself comes before a language's usual command.
    const written =
      findings.length === 1 && /^(npm|pnpm|yarn|bun) (test|run)|^deno task/.test(main?.commands[name] ?? '');
    const target = written ? undefined : runners.map(({ commands }) => commands[name]).find(Boolean);
    const command = target ?? findings.flatMap(({ commands }) => commands[name] ?? []).join(' && ');
    return command ? [{ name, command }] : [];
  });
  const rootTest = gates.find(({ name }) => name === 'test')?.command;
  for (const { dir, test } of subprojectsOf(root, rootTest)) {
    let name = `test-${slug(dir) || 'part'}`;
    while (gates.some((gate) => gate.name === name)) name += '-2';
    gates.push({ name, command: test });
  }
  const { name, language, framework, packageManager } = main ?? {};
  const facts = Object.entries({ name: name && oneLine(name), language, framework, packageManager });
  return { ...Object.fromEntries(facts.filter(([, value]) => value)), gates };
}
