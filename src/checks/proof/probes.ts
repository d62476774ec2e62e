// Code that tells when a place has run, by making a file of that place's number. It needs nothing from the project.
import fs from 'node:fs';
import path from 'node:path';
import { languageOf } from '../syntax/languages.ts';
import type { Syntax } from '../syntax/parse.ts';
import { JAVASCRIPT_OTHER } from './other-values.ts';
import { fieldOf, insert, isComment, type Parsed, partsOf, type Splice, textOf, wrap } from './syntax.ts';

export type Family = 'javascript' | 'python' | 'go' | 'rust';

/** Undefined for a language that gets no probes. */
export function familyOf(file: string): Family | undefined {
  const language = languageOf(file);
  if (language === 'typescript' || language === 'tsx') return 'javascript';
  return (['javascript', 'python', 'go', 'rust'] as const).find((family) => family === language);
}

/** A statement in a list, a statement by itself as after `if (x)`, an expression, or a constant or default, which takes no probe. */
export interface Spot {
  node: Syntax;
  form: 'listed' | 'alone' | 'value' | 'declared';
}

const goFunction = (file: string) => (file.endsWith('_test.go') ? 'ralphTestRan' : 'ralphRan');

/** The call itself. `dir` is where the files are made. */
export function probeCall({ path: file }: Parsed, dir: string, id: number): string {
  const target = JSON.stringify(`${dir}/${id}`);
  const flags = fs.constants.O_CREAT | fs.constants.O_WRONLY;
  const calls: Record<Family, string> = {
    javascript: `__ralphRan(${target})`,
    go: `${goFunction(file)}(${target})`,
    python: `(${target} in globals() or globals().update({${target}: __import__("posix").close(__import__("posix").open(${target}, ${flags}))}))`,
    rust: `{ #[allow(warnings)] { extern crate std as ralph; static RAN: ralph::sync::Once = ralph::sync::Once::new(); RAN.call_once(|| { let _ = ralph::fs::write(${target}, ""); }); } }`,
  };
  return calls[familyOf(file) ?? 'javascript'];
}

export function probeAt(source: Parsed, { node, form }: Spot, call: string): Splice[] {
  const family = familyOf(source.path);
  if (form === 'declared') return [];
  if (form === 'value' && family !== 'rust') return wrap(node, `(${call}, `, family === 'python' ? ')[1]' : ')', 1);
  if (form !== 'listed') return wrap(node, `{ ${call}; `, ' }', 1);
  const margin = source.text.slice(source.text.lastIndexOf('\n', node.start) + 1, node.start);
  const gap = family === 'python' && margin.trim() === '' ? `\n${margin}` : '; ';
  return [insert(node.start, `${family === 'javascript' ? ';' : ''}${call}${gap}`)];
}

/** Function declarations are hoisted, so these also serve a module that is used before it has loaded. */
const JAVASCRIPT_HELPERS = `
;function __ralphRan(file) {
  if (__ralphRan[file]) return;
  __ralphRan[file] = true;
  const fs = process.getBuiltinModule ? process.getBuiltinModule('fs') : eval('require')('fs');
  fs.closeSync(fs.openSync(file, 'w'));
}
${JAVASCRIPT_OTHER}`;

/** What a file needs once it has probes or a break, so that it runs, and that no linter or type checker stops it. */
export function supportFor(source: Parsed, onLoad = ''): Splice[] {
  const [family, end] = [familyOf(source.path), source.text.length];
  if (family === 'python')
    return [insert(end, `\n${onLoad}\n# ruff: noqa\n# flake8: noqa\n# mypy: ignore-errors\n`, 2)];
  if (family !== 'javascript') return [];
  // A first comment may be a runner's setting, which has to stay first.
  const first = source.tree.children.find((node) => !isComment(node) && node.type !== 'hash_bang_line');
  return [
    insert(first?.start ?? end, '\n// @ts-nocheck\n/* eslint-disable */\n', -2),
    insert(end, `${JAVASCRIPT_HELPERS}${onLoad}\n`, 2),
  ];
}

/** Go wants its imports at the top, so the function gets a file of its own. */
export function goSupportFor(source: Parsed): { path: string; text: string } | undefined {
  const clause = source.tree.children.find(({ type }) => type === 'package_clause');
  if (!clause) return undefined;
  const [name, probe] = [textOf(source, fieldOf(clause, 'name') ?? partsOf(clause)[0]), goFunction(source.path)];
  const file = `ralph_${name}_probe${source.path.endsWith('_test.go') ? '_test' : ''}.go`;
  const text = `package ${name}

import (
	ralphOS "os"
	ralphSync "sync"
)

var ${probe}Files ralphSync.Map

func ${probe}(file string) {
	if _, known := ${probe}Files.LoadOrStore(file, true); !known {
		_ = ralphOS.WriteFile(file, nil, 0600)
	}
}
`;
  return { path: path.join(path.dirname(source.path), file), text };
}
