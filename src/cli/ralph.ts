#!/usr/bin/env node
import type { quickStatus } from './quick-status.ts';

/** V8 checks the compiled code, and compiles afresh under another version of Node. */
function loadQuickStatus(): typeof quickStatus {
  // An import of node:fs would load its streams and promises too.
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const { Script } = process.getBuiltinModule('node:vm');
  const filename = `${import.meta.dirname}/status.script`;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${filename}.v8`) });
  return script.runInThisContext()(process.getBuiltinModule);
}

const argv = process.argv.slice(2);
if (!(argv.includes('status') && (await loadQuickStatus()(argv)))) await (await import('./main.ts')).main(argv);
