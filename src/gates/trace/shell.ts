import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { assignedBy } from './builtins.ts';
import { append } from './definitions.ts';
import { contentOf, outputOf } from './output.ts';
import { moveTo, noteUnclear, recursing, type Scope, subshell, type Tracer } from './scope.ts';
import { concatenate, fields, limit, SEPARATOR, UNKNOWN, unique, type Value } from './values.ts';
import { type Expansion, expand } from './words.ts';

/** Keeps the place of an empty argument. */
const EMPTY = '\uE002';
const JUDGES = /^([ef]?grep|diff|cmp|jq)$/;
const called = new WeakSet<SyntaxNode>();

/** Walks a script's syntax tree. Conditions are not judged: every branch counts. Methods give what may be printed. */
export class Shell {
  private readonly tracer: Tracer;

  constructor(tracer: Tracer) {
    this.tracer = tracer;
  }

  script(source: string, outer: Scope, sameShell = false): Value {
    this.tracer.spend(source.length + (outer.functions?.size ?? 0));
    // What `sed … gate.sh | sh` runs is named in the script around it.
    const scope = { ...(sameShell ? outer : subshell(outer)), source: source === UNKNOWN ? outer.source : source };
    if (!sameShell) scope.variables.set('PWD', [outer.cwd]);
    if (!sameShell) scope.functions = new Map(outer.functions);
    const tree = parse(source);
    const output = this.walk(tree, scope);
    // Past a mistake the tree cannot be trusted, but most lines can still be read alone.
    if (tree.errors?.length) for (const line of source.split('\n')) this.branches(scope, [parse(line)]);
    // A function may be called in a way that was not seen.
    for (const [name, bodies] of scope.functions ?? []) {
      if (sameShell || outer.functions?.get(name) === bodies) continue;
      for (const body of bodies) if (!called.has(body)) this.call(body, [''], scope);
    }
    return output;
  }

  private context(scope: Scope): Expansion {
    return { variables: scope.variables, run: (node) => this.children(node, subshell(scope)) };
  }

  private children(node: SyntaxNode, scope: Scope): Value {
    const output: Value[] = [];
    forEachChild(node, (child) => output.push(this.walk(child, scope)));
    return limit(output.flat());
  }

  /** Each of the nodes may run or not. Afterwards a variable has every value that it got in any of them. */
  private branches(scope: Scope, nodes: readonly SyntaxNode[], start = subshell): Value {
    const ends = nodes.map((node) => ({ node, inner: start(scope) }));
    const output = ends.flatMap(({ node, inner }) => this.walk(node, inner));
    for (const { inner } of ends) this.merge(inner, scope);
    return output;
  }

  private merge(inner: Scope, { variables }: Scope): void {
    for (const [name, value] of inner.variables.history) {
      const all = [...(variables.get(name) ?? []), ...((name === 'PWD' && inner.variables.get(name)) || value)];
      this.tracer.spend(all.length);
      variables.set(name, all);
    }
    inner.variables.history.clear();
  }

  private walk(node: SyntaxNode, scope: Scope): Value {
    this.tracer.spend(4);
    switch (node.type) {
      case 'Script':
        for (const dir of node.errors?.length ? ['.', UNKNOWN] : [])
          noteUnclear(scope.source ?? '', moveTo(scope, dir), this.tracer);
        return this.children(node, scope);
      case 'Command':
        return this.command(node, scope);
      case 'Redirected':
        return this.walk(node.command, this.redirected(node.redirects, scope));
      case 'Subshell':
        return this.walk(node.body, subshell(scope));
      case 'TestCommand':
        return this.children(node, { ...scope, checked: true });
      case 'Function': {
        const { value } = node.name;
        scope.functions?.set(value, new Set(scope.functions.get(value)).add(node.body));
        this.tracer.spend(scope.functions?.get(value)?.size ?? 0);
        return [];
      }
      case 'Pipeline':
        if (node.commands.length === 1) return this.children(node, scope);
        return node.commands.reduce<Value>((input, command, at) => {
          const next = node.commands[at + 1];
          const checked = scope.checked || (next?.type === 'Command' && JUDGES.test(next.name?.value ?? ''));
          return this.walk(command, { ...subshell(scope), input, checked });
        }, scope.input ?? [UNKNOWN]);
      case 'AndOr': {
        let inner = scope;
        return node.commands.flatMap((command, at) => {
          if (at === 1 || node.operators[at - 1] === '||') inner = subshell(scope);
          const output = this.walk(command, inner);
          if (at > 0) this.merge(inner, scope);
          return output;
        });
      }
      case 'If':
        this.walk(node.clause, scope);
        return this.branches(scope, [node.then, ...node.elif, ...(node.else ? [node.else] : [])]);
      case 'Case':
        this.walk(node.word, scope);
        return this.branches(scope, node.items);
      case 'For':
      case 'Select': {
        const lists = node.wordlist?.flatMap((word) => expand(word, this.context(scope), true));
        const items = (lists ?? scope.variables.get('@') ?? []).flatMap(fields);
        scope.variables.set(node.name.value, items.length > 0 ? items : ['']);
        return this.loop(node.body, scope);
      }
      case 'While':
      case 'ArithmeticFor':
        if (node.type === 'While') this.walk(node.clause, scope);
        return this.loop(node.body, scope);
      default:
        return this.children(node, scope);
    }
  }

  /** A second round sees what the first one set. Inner loops get theirs from the outermost. */
  private loop(body: SyntaxNode, scope: Scope): Value {
    if (!scope.inLoop) this.branches({ ...scope, inLoop: true }, [body]);
    return this.branches({ ...scope, inLoop: true }, [body]);
  }

  private redirected(redirects: readonly Redirection[], scope: Scope): Scope {
    let { input } = scope;
    for (const each of redirects) {
      const word = each.type === 'HereDoc' ? { parts: each.body.parts, value: each.body.text } : each.target;
      const [part] = word?.parts ?? [];
      if (part?.type === 'ProcessSubstitution' && part.operator === '<') input = this.context(scope).run(part);
      else if (word) {
        const value = expand(word, this.context(scope));
        if (each.operator.startsWith('<<')) input = value;
        if (each.operator === '<')
          input = this.inFolders(scope, (here) => value.map((file) => contentOf(file, here, this.tracer)));
      }
    }
    return { ...scope, input };
  }

  private inFolders(scope: Scope, run: (here: Scope) => Value): Value {
    return (scope.variables.get('PWD') ?? [scope.cwd]).flatMap((cwd) => run({ ...scope, cwd }));
  }

  private assign({ name, value, append: adds, index }: Assignment, scope: Scope): void {
    const context = this.context(scope);
    const isList = value.type === 'ArrayValue';
    // The alternatives of an element, as in `(a{1,2}.sh)`, become elements.
    const elements = isList ? value.elements.flatMap((word) => expand(word, context, true)) : [];
    const now = isList
      ? [elements.map((each) => each.replace(/^(\*|\[.*?\])=/, '')).join(SEPARATOR)]
      : expand(value, context);
    const old = (adds || index) && scope.variables.get(name);
    const all = old ? concatenate([old, now], isList || index ? SEPARATOR : '') : now;
    this.tracer.spend(all.reduce((sum, text) => sum + 1 + text.length / 50, 0));
    scope.variables.set(name, all.length > 0 ? all : ['']);
  }

  private command(node: Command, outer: Scope): Value {
    const scope = this.redirected(node.redirects, outer);
    const context = this.context(/^(test|\[)$/.test(node.name?.value ?? '') ? { ...scope, checked: true } : scope);
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === 'Assignment') {
        this.assign(word, scope);
        const aliased = node.name?.value === 'alias' ? (scope.variables.get(word.name) ?? []) : [];
        for (const text of aliased) this.tracer.script(text, scope);
        return [];
      }
      const [part] = word.parts ?? [];
      // `sh <(cat gate.sh)` reads it as it would read its input.
      if (part?.type === 'ProcessSubstitution') scope.input = context.run(part);
      const value = part?.type === 'ProcessSubstitution' ? ['/dev/stdin'] : expand(word, context, true);
      return [value.length === 0 ? [''] : value.map((text) => text || (/^["'][^@]*$/.test(word.text) ? EMPTY : ''))];
    });
    const own = node.name && node.prefix.length > 0 ? subshell(scope) : scope;
    for (const each of node.prefix) if (each.type === 'Assignment') this.assign(each, own);

    const assigned = new Map<string, string[]>();
    // A function is walked once for all the arguments that it may get, or nested calls would multiply.
    const calls = new Map<SyntaxNode, string[]>();
    const lines = unique(concatenate(words, SEPARATOR));
    const output = this.inFolders(own, (here) =>
      lines.flatMap((line) => {
        this.tracer.spend(30 + line.length / 4);
        const [name, ...args] = fields(line);
        const assignments = name ? assignedBy([name, ...args], here, this.tracer) : [];
        for (const [key, value] of assignments ?? []) for (const text of value) append(assigned, key, text);
        if (!name || assignments) return [];
        const bodies = [...(here.functions?.get(name) ?? [])];
        for (const body of bodies) append(calls, body, args.join(SEPARATOR));
        this.tracer.command([name, ...args], here);
        return bodies.length > 0 ? [] : outputOf([name, ...args], here, this.tracer);
      }),
    );
    for (const [name, value] of assigned) scope.variables.set(name, value);
    return [...output, ...[...calls].flatMap(([body, args]) => this.call(body, args, own))];
  }

  private call(body: SyntaxNode, args: Value, scope: Scope): Value {
    called.add(body);
    const inner = { ...subshell(scope), inLoop: false };
    const output = recursing(`${body.pos} ${body.end}`, args, this.tracer, (given) => {
      inner.variables.set('@', given);
      return this.walk(body, inner);
    });
    // The caller keeps its own arguments.
    inner.variables.history.delete('@');
    this.merge(inner, scope);
    return output;
  }
}
