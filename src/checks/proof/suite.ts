// Runs the project's test gates on the work: first as few tests as will do, and older ones only on demand.
import type { ProofInput } from '../../core/check.ts';
import { type Gate, type GateResult, isTestGate } from '../../core/gate.ts';
import type { Changes, TestFile } from './changes.ts';
import { type Evidence, hasPassed, isRunnable, type Run, type Scope } from './evidence.ts';
import { familyOf } from './probes.ts';
import { isNamed } from './test-names.ts';

/** Up to this, a round of all tests is cheap enough to ask about a line. */
const QUICK_ROUND_MS = 3000;

export class Suite {
  readonly #evidence: Evidence;
  readonly #changes: Changes;
  readonly #shared: readonly Gate[];
  readonly #runners: readonly Gate[];
  /** The work's test files, and the older ones that concern it. */
  readonly #related: readonly TestFile[];
  readonly #roundMs: number | undefined;
  #older?: Promise<Run | undefined>;
  /** The work's own tests, or for a refactoring the old ones. */
  own?: Run;
  /** They are green only without probes. */
  isUnprobed = false;

  constructor(evidence: Evidence, changes: Changes, others: readonly TestFile[], input: ProofInput) {
    this.#evidence = evidence;
    this.#changes = changes;
    this.#shared = input.gates.filter(({ ofStory }) => !ofStory);
    this.#runners = this.#shared.some(isTestGate)
      ? this.#shared.filter(isTestGate)
      : this.#shared.filter(({ name }) => !/^(?:lint|type|build|format)/.test(name));
    this.#related = [...changes.testFiles, ...others];
    this.#roundMs = input.roundMs;
  }

  /** The narrowest first. */
  #scopes(): Scope[] {
    const files = this.#changes.testFiles;
    const isQuick = (this.#roundMs ?? Infinity) <= QUICK_ROUND_MS;
    if (files.length === 0) return isQuick ? [{}] : [{ files: this.#related }, {}];
    const areNamed = files.every(({ changed }) => changed.length > 0);
    return [...(areNamed ? [{ files, only: files.flatMap(({ changed }) => changed) }] : []), { files }, {}];
  }

  /** Tests that import what a build makes see a change only after that build. */
  async #firstGreen(): Promise<Run | undefined> {
    const run = await this.#evidence.firstGreen(this.#runners, this.#scopes());
    const builds = this.#shared.filter((gate) => /^(?:build|compile)/.test(gate.name) && !isTestGate(gate));
    const scripts = this.#changes.sources.flatMap(({ parsed, path }) =>
      parsed && familyOf(path) === 'javascript' ? parsed : [],
    );
    const loads = (one?: Run) => scripts.some((script) => one?.ran.has(script));
    if (builds.length === 0 || (run && (scripts.length === 0 || loads(run)))) return run;
    const built = await this.#evidence.firstGreen([...builds, ...this.#runners], this.#scopes());
    return loads(built) ? built : (run ?? built);
  }

  /** Finds `own`. It returns the gate that is red on the work as it is, if there is one. */
  async start(): Promise<GateResult | undefined> {
    if (this.#runners.length === 0) return undefined;
    this.own = await this.#firstGreen();
    if (this.own) return undefined;
    const { red, ms } = await this.#evidence.try({ commands: this.#runners });
    this.own = { commands: this.#runners, ran: new Set(), ms };
    this.isUnprobed = true;
    return red;
  }

  /** A changed fixture or table of cases may feed tests that are unchanged. Returns whether `own` now has more. */
  async addFedTests(): Promise<boolean> {
    const { own } = this;
    if (!own?.files) return false;
    const hasFixtures = !own.files.every(isRunnable);
    const hasMore = hasFixtures || (own.only && own.files.some(({ isBesideChanged }) => isBesideChanged));
    const wider = hasMore && (await this.#evidence.probe(own.commands, hasFixtures ? {} : { files: own.files }));
    if (wider) this.own = wider;
    return Boolean(wider);
  }

  /** A file without tests that Ralph can see, such as a fixture, is evidence if a gate fails on it. */
  get hasRunChangedTest(): boolean {
    const { own } = this;
    const hasRun = ({ changed }: TestFile) =>
      changed.length === 0 || changed.some((test) => own && hasPassed(test, own));
    return own !== undefined && (this.isUnprobed || this.#changes.testFiles.some(hasRun));
  }

  async #runOlder(deadline: number): Promise<Run | undefined> {
    const commands = this.own?.commands ?? this.#runners;
    const patience = Math.max(deadline - Date.now(), 5000);
    const quickMs = Math.max(QUICK_ROUND_MS, 2 * (this.own?.ms ?? 0));
    const roundMs = this.#roundMs;
    // Where nobody has timed a round, it gets a short try.
    const limit = roundMs === undefined ? quickMs + QUICK_ROUND_MS : patience;
    const all = (roundMs ?? 0) <= quickMs ? await this.#evidence.probe(commands, {}, limit) : undefined;
    if (all || this.#related.length === 0) return all;
    return this.#evidence.probe(commands, { files: this.#related }, patience);
  }

  /** All tests where that is quick, or else the related ones. Undefined where `own` has all, or where they are red. */
  async withOlder(deadline: number): Promise<Run | undefined> {
    if (this.#runners.length > 0 && (!this.own || this.own.files)) this.#older ??= this.#runOlder(deadline);
    return this.#older;
  }

  /** Returns whether a test of a name has passed. Older tests are run where one of `cited` needs that. */
  async passedAmong(cited: readonly string[], deadline: number): Promise<(name: string) => boolean> {
    const named = (name: string) => this.#related.flatMap(({ tests }) => tests.filter((test) => isNamed(test, name)));
    const isIn = (run: Run | undefined, name: string) =>
      named(name).some((test) => run && !test.isEmpty && hasPassed(test, run));
    const isOpen = cited.some((name) => named(name).length > 0 && !isIn(this.own, name));
    const older = await (isOpen ? this.withOlder(deadline) : this.#older);
    return (name) => isIn(this.own, name) || isIn(older, name);
  }
}
