import fs from 'node:fs';
import type { Language as Grammar, Parser } from 'web-tree-sitter';
import { packageFile } from '../../sys/package.ts';
import type { Language } from './languages.ts';

/** Ralph's bundle, an add-on's bundle and the source each have the file in a place of their own. */
function readWasm(name: string, installed: string): Buffer {
  const shipped = [packageFile('dist/wasm', name), packageFile('wasm', name)];
  const places = [packageFile('node_modules', installed, name), ...shipped];
  return fs.readFileSync(places.findLast((place) => fs.existsSync(place)) ?? packageFile('dist/wasm', name));
}

let started: Promise<void> | undefined;
const grammars = new Map<Language, Promise<Grammar>>();

/** A parser that the caller must delete. The library and each grammar are loaded once, on first use. */
export async function newParser(language: Language): Promise<Parser> {
  const library = await import('web-tree-sitter');
  started ??= library.Parser.init({ wasmBinary: readWasm('web-tree-sitter.wasm', 'web-tree-sitter') });
  await started;
  const grammar =
    grammars.get(language) ??
    library.Language.load(readWasm(`tree-sitter-${language}.wasm`, '@vscode/tree-sitter-wasm/wasm'));
  grammars.set(language, grammar);
  const loaded = await grammar;
  return new library.Parser().setLanguage(loaded);
}
