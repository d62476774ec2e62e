import type { Definition } from '../trace/definitions.ts';
import { JUSTFILES, parseJustfile } from '../trace/just.ts';
import { MAKEFILES, parseMakefile } from '../trace/make.ts';
import { type Commands, type Ecosystem, GATE_NAMES, when } from './ecosystem.ts';
import { isUsable, pickScript } from './scripts.ts';

const NEEDS_ARGUMENTS = /^ [+$]*[\w-]+( |$)/;

const taskRunner =
  (program: string, files: string[], parse: (text: string) => Definition[]): Ecosystem =>
  (folder) => {
    const file = files.find((name) => folder.has(name));
    if (!file) return undefined;
    const targets = new Map<string, string>();
    for (const { names, value, recipe } of parse(folder.text(file)).filter(
      (each) => each.isRule && !NEEDS_ARGUMENTS.test(each.parameters ?? ''),
    )) {
      for (const name of names) targets.set(name, [targets.get(name), value, ...recipe].join('\n'));
    }
    // `check` and `all` are the GNU names.
    const fallbacks: Commands = { test: 'check', build: 'all' };
    const commands: Commands = {};
    for (const gate of GATE_NAMES) {
      const fallback = fallbacks[gate] ?? '';
      const text = targets.get(fallback) ?? '';
      const doesMore = gate === 'build' && /\b(test|lint|check|install|clean|help|run)\b/.test(text);
      const name = pickScript(gate, targets) ?? when(!doesMore && isUsable(text, targets), fallback);
      if (name) commands[gate] = `${program} ${name}`;
    }
    return { commands };
  };

export const make = taskRunner('make', MAKEFILES, parseMakefile);
export const just = taskRunner('just', JUSTFILES, parseJustfile);
