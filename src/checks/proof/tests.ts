// The tests that a file declares.
import type { Syntax } from '../syntax/parse.ts';
import { familyOf, type Spot } from './probes.ts';
import { attributesAt } from './statements.ts';
import { calleeOf, fieldOf, insert, meaningOf, type Parsed, partsOf, type Splice, textOf } from './syntax.ts';

export interface Test {
  source: Parsed;
  node: Syntax;
  name: string;
  /** The names of the suites or classes around it. */
  suites: string[];
  /** Where its body starts. Absent where that is elsewhere, as with a shared function. */
  start?: Spot;
  /** It is skipped or expected to fail, so a green run says nothing about it. */
  isOff: boolean;
  /** It uses nothing from outside itself, as with `assert.ok(true)`, so it passes whatever the product does. */
  isEmpty: boolean;
  /** Keeps it from running, where no runner's option does. */
  switchOff: Splice[];
}

const OFF = /\b(?:skip|todo|failing|fails|fixme|xfail|expectedFailure|ignore)\b(?!\s*:\s*false)/;
const SKIPS_ITSELF = /^\w+\.(?:[sS]kip\w*|todo|xfail)$/;
const ASSERTS = /^(?:self\.)?(?:assert\w*|expect|t)$/;
const DECLARES = /^(?:variable_declarator|assignment|short_var_declaration|let_declaration)$/;

function reachesOut(source: Parsed, body: Syntax): boolean {
  const locals = new Set<string>();
  function reaches(node: Syntax): boolean {
    const isName = /^(?:identifier|type_identifier|shorthand_property_identifier|this|import)$/.test(node.type);
    if ((isName || node.type === 'attribute') && ASSERTS.test(textOf(source, node))) return false;
    if (isName) return !locals.has(textOf(source, node));
    const name = DECLARES.test(node.type) ? partsOf(node)[0] : undefined;
    if (name) locals.add(textOf(source, name));
    return node.children.some(reaches);
  }
  return reaches(body);
}

function firstIn(body: Syntax | undefined): Spot | undefined {
  if (body && !/block$/.test(body.type)) return { node: body, form: 'value' };
  const [first] = partsOf(body).flatMap((one) => (one.type === 'statement_list' ? partsOf(one) : one));
  return first && { node: first, form: 'listed' };
}

export function testsIn(source: Parsed): Test[] {
  const family = familyOf(source.path);
  const text = (node: Syntax | undefined) => textOf(source, node);
  const found: Test[] = [];

  function add(
    node: Syntax,
    name: string,
    suites: string[],
    body: Syntax | undefined,
    marks: string,
    switchOff: Splice[] = [],
  ) {
    const start = firstIn(body);
    const isOff = OFF.test(marks) || (start !== undefined && SKIPS_ITSELF.test(calleeOf(source, start.node)));
    const isEmpty = body !== undefined && !reachesOut(source, body);
    found.push({ source, node, name, suites, start, isOff, isEmpty, switchOff });
  }

  /** Returns the name that it gives to what is inside it. */
  function readCall(node: Syntax, suites: string[]): string | undefined {
    const callee = fieldOf(node, 'function');
    const [title, ...rest] = partsOf(fieldOf(node, 'arguments'));
    const kind = /^(?:(describe|suite|context|test\.describe)|test|it|specify|\w+\.test)\b/.exec(text(callee));
    const body = fieldOf(
      rest.findLast(({ type }) => /function/.test(type)),
      'body',
    );
    if (!callee || !kind || !title || rest.length === 0 || !(body || /string/.test(title.type))) return undefined;
    const name = /string/.test(title.type) ? text(title).slice(1, -1) : '%s';
    const marks = text(callee).replace(/[(`][\s\S]*/, '') + rest.filter(({ type }) => type === 'object').map(text);
    const isPlain = /^(?:test|it)$/.test(text(callee));
    if (!kind[1]) add(node, name, suites, body, marks, isPlain ? [insert(callee.end, '.skip')] : []);
    return name;
  }

  function visit(parent: Syntax, suites: string[]): void {
    for (const [index, node] of parent.children.entries()) {
      const name = fieldOf(node, 'name');
      const isFunction = /^(?:function_(?:definition|declaration|item)|method_declaration)$/.test(node.type);
      let suite = /^(?:class_definition|mod_item)$/.test(node.type) ? text(name) : undefined;
      if (family === 'javascript') {
        if (node.type === 'call_expression') suite = readCall(node, suites);
      } else if (isFunction && name) {
        const isDecorated = parent.type === 'decorated_definition';
        const marks = isDecorated
          ? partsOf(parent)
              .flatMap((one) => (one.type === 'decorator' ? partsOf(one) : []))
              .map((one) => text(fieldOf(one, 'function') ?? one))
              .join()
          : attributesAt(source, parent.children, index).join();
        const isTest =
          family === 'rust'
            ? /#\[[\w:]*test(?:_case)?\b/.test(marks)
            : (family === 'go' ? /^(?:Test(?!Main$)|Example|Fuzz)/ : /^test/).test(text(name));
        const renamed = family === 'python' ? [insert(name.start, 'ralph_')] : [];
        if (isTest) add(isDecorated ? parent : node, text(name), suites, fieldOf(node, 'body'), marks, renamed);
        continue;
      }
      visit(node, suite === undefined ? suites : [...suites, suite]);
    }
  }
  visit(source.tree, []);
  return found;
}

const IMPORT = /^(?:import_(?:from_)?statement|import_declaration|use_declaration|attribute_item)$/;

/** The tests that are new or changed. Where only something beside them has changed, such as a table of cases, all are. */
export function changedTests(tests: readonly Test[], source: Parsed, before: Parsed | undefined) {
  if (!before) return { changed: [...tests], isBesideChanged: false };
  const earlier = testsIn(before);
  const known = new Set(earlier.map(({ node }) => meaningOf(before, node)));
  const changed = tests.filter(({ node }) => !known.has(meaningOf(source, node)));
  const beside = (file: Parsed, all: readonly Test[]) => {
    const nodes = new Set(all.map(({ node }) => node));
    return meaningOf(file, file.tree, (node) => nodes.has(node) || IMPORT.test(node.type));
  };
  // In Rust, what is beside the tests is the product.
  const isBesideChanged = familyOf(source.path) !== 'rust' && beside(source, tests) !== beside(before, earlier);
  return changed.length > 0 ? { changed, isBesideChanged } : { changed: isBesideChanged ? [...tests] : [] };
}
