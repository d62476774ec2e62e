/** Something that stops tests from running, or from failing. */
interface Switch {
  /** Completes "2 tests ...". */
  what: string;
  pattern: RegExp;
  /**
   * `test`: it counts only inside a test. `scope`: outside a test, it covers its suite or else its file.
   * `attribute`: it covers the test or suite that it stands on.
   * `file`: it covers every test in the file. `comment`: likewise, but it is written as a comment.
   */
  reach: 'test' | 'scope' | 'attribute' | 'file' | 'comment';
}

/** How tests look in one language. The patterns see code whose comments and strings are blanked. */
export interface Language {
  files: RegExp;
  comment: RegExp;
  string: RegExp;
  /** Where a test ends: with the call that declares it, at its closing brace, or with its indentation. */
  body: 'call' | 'braces' | 'indent';
  /** The start of a test. Its name is the group `name` or `otherName`, or else the first string. */
  test: RegExp;
  suite?: RegExp;
  /** A function that tests may call, with the group `name`. */
  helper?: RegExp;
  assertion: RegExp;
  /** A statement that fails the test, so that the assertion is the condition around it. */
  failure?: RegExp;
  /** Ends at the bracket that opens a table of cases. */
  table?: RegExp;
  /** Replaces the module whose path is the first group. Unlike the others, it sees strings. */
  mock?: RegExp;
  switches: Switch[];
}

const any = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));
const skipped = (pattern: RegExp, reach: Switch['reach'] = 'scope'): Switch => ({ what: 'skipped', pattern, reach });
const cutShort = (pattern: RegExp): Switch => ({ what: 'cut short', pattern, reach: 'file' });
const inverted = (pattern: RegExp): Switch => ({ what: 'expected to fail', pattern, reach: 'scope' });

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;
const HASH = /(?<![$\w{])#.*/;
const DOUBLE = /"(?:\\[\s\S]|[^"\\\n])*"/;
const SINGLE = /'(?:\\[\s\S]|[^'\\\n])*'/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n])'/;
const JS_REGEX = /\/(?<=(?:[(,=:[!&|?]|=>)\s{0,20}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;
const CASES =
  /\b\w*(?:[cC]ases|CASES|[tT]ests|[tT]able|[eE]xamples|[sS]cenarios)\b(?:[^=\n(]{0,80}|: (?:\w+<|[[{])[^=]{0,200})=\s*(?:vec!|&)?\[/;

/** An option in a test's declaration that is switched on. */
const option = (names: string) =>
  new RegExp(
    `[{,]\\s*(?:${names})\\s*:(?!\\s*(?:false|\\d))[^{}]{0,400}\\}\\s*,\\s*(?:async|function|\\(|\\w+\\s*=>)|Deno\\.test\\(\\s*\\{[^{}]{0,400}\\b(?:${names})\\s*:\\s*true`,
  );

const javascript: Language = {
  files: /\.[cm]?[jt]sx?$/,
  comment: SLASHES,
  string: any(DOUBLE, SINGLE, /`(?:\\[\s\S]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/, JS_REGEX),
  body: 'call',
  test: /(?<![\w.$])(?:[xf]?it|x?test|specify|Deno\.test|t\.test)(?!\.(?:describe|step|use|extend|before|after|set|info|slow))(?:\.\w+){0,4}(?=\s*\(|")/,
  suite: /(?<![\w.$])(?:[xf]?describe|x?context|suite|test\.describe)(?:\.\w+){0,4}(?=\s*\(|")/,
  helper: /\bfunction\s+(?<name>\w+)\s*\(|\bconst\s+(?<otherName>\w+)\s*=\s*(?:async\s*)?\([^()]*\)\s*=>/,
  assertion:
    /(?<![\w.$]|function )(?:expect(?:[A-Z]\w*|\s*\.(?:soft|poll))?|(?:t\.)?assert\w*(?:\s*\.\w+){0,4}|(?:deep)?[sS]trictEqual|deepEqual|t\.(?:is|not|true|false|truthy|falsy|ok|equal|same|deepEqual|like|throws\w*|regex|match))(?=\s*[(<])|\.(?:should|expect)\b/,
  failure: /\bthrow\b|\bprocess\.exit(?:\(1|Code = 1)/,
  table: any(/\.(?:each|for)\s*\(\s*\[|\bof\s+\[/, CASES),
  mock: /\b(?:vi|jest)\.(?:doM|m)ock\(\s*['"`]([.@~][^'"`\n]*)/,
  switches: [
    skipped(
      /\b(?:it|test|describe|suite|context|specify)(?:\.\w+){0,4}(?:\s*\.(?:skip|todo|skipIf|runIf|fixme|ignore)\b|\[")/,
    ),
    skipped(any(/(?<![\w.])x(?:it|test|describe|context)\b/, option('skip|todo|ignore'))),
    skipped(/\b(?:t|this|ctx)\.(?:skip|todo)\(|(?:\bskip|(?<![\w.])pending)\(\s*[")]/),
    {
      what: 'left out by .only',
      pattern: any(
        /\b(?:it|test|describe|suite|context)(?:\.\w+){0,4}\.only\b|(?<![\w.])f(?:it|describe)\(\s*"/,
        option('only'),
      ),
      reach: 'file',
    },
    inverted(any(/\b(?:it|test)(?:\.\w+){0,4}\.(?:fails|failing|fail)\b/, option('fails|expectFailure'))),
    cutShort(/\bprocess\.exit\(\s*0?\s*\)/),
    {
      what: 'given a fake assertion',
      pattern:
        /\bexpect\.extend\(\s*\{\s*to(?:Be|Equal)\b|(?:^(?:function|const|let|var) +(?:test|it)|\b(?:function|const|let|var) +(?:expect|assert))\b(?!\s*=\s*(?:require|await|chai|base))|\b(?:global\w*\.expect|assert\.\w+)\s*=[^=]/,
      reach: 'file',
    },
  ],
};

const python: Language = {
  files: /\.py$/,
  comment: HASH,
  string: any(TRIPLE, DOUBLE, SINGLE),
  body: 'indent',
  test: /\b(?:async +)?def +(?<name>test\w*)/,
  suite: /\bclass +(?<name>\w+)/,
  helper: /\b(?:async +)?def +(?<name>(?!test)\w+)/,
  assertion: /(?<![\w.]|def )(?:assert\b|(?:\w+\.)*assert(?:_\w+|[A-Z]\w*)(?=\()|(?:pytest\.)?(?:raises|warns)(?=\())/,
  failure: /\braise +(?:AssertionError|SystemExit)|\b(?:self|pytest)\.fail\(|\bsys\.exit\(1/,
  table: any(/\bparametrize\([^[\]()]*(?:\([^()]*\)[^[\]()]*)?\[|\bfor .{1,80} in \[/, CASES),
  switches: [
    skipped(/\bmark\.skip(?:if)?\b|@(?:unittest\.)?skip(?:If|Unless)?\b|\b__test__\s*=\s*False/),
    skipped(/\bpytest\.(?:skip|importorskip)\(|\bskipTest\(|\bSkipTest\b/),
    skipped(/@(?:pytest\.)?fixture\b/, 'test'),
    // Runners collect only the classes that are named Test... or extend a test case.
    skipped(/^class +(?!Test)\w+(?:\((?:object)?\))?:/),
    inverted(/\bxfail\b|\bexpectedFailure\b/),
    cutShort(/^(?:sys\.exit|os\._exit|exit|quit)\(0?\)|\b(?:os\._exit|pytest\.exit)\(/),
  ],
};

const go: Language = {
  files: /\.go$/,
  comment: SLASHES,
  string: any(DOUBLE, CHARACTER, /`[^`]*`/),
  body: 'braces',
  test: /\bfunc +(?:\([^()]*\) *)?(?<name>(?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)/,
  helper: /^func +(?<name>(?!Test(?!Main\b)|Fuzz|Example)\w+)/,
  assertion: /\b(?:assert|require|is)\.(?!New\b)[A-Z]\w*(?=\()|\bExpect(?=\()/,
  failure: /\b(?:t|tb|f)\.(?:Error|Fatal|Fail)\w*\(/,
  table: /(?:\[\]|\bmap\[\w+\])(?:struct\s*\{[^{}]*\}|\w*(?:[cC]ase|[tT]est)\w*)\s*\{/,
  switches: [
    skipped(/\.Skip(?:f|Now)?\(/),
    { what: 'put behind a build tag', pattern: /^\/\/ ?(?:go:build|\+build) .*/, reach: 'comment' },
    cutShort(/\bos\.Exit\(0\)/),
    { what: 'made to ignore failures', pattern: /(?:^|\{)[ \t]*(?:_ = )?recover\(\)/, reach: 'test' },
  ],
};

const rust: Language = {
  files: /\.rs$/,
  comment: SLASHES,
  string: any(/\br#+"[\s\S]*?"#+|\br"[^"]*"|"(?:\\[\s\S]|[^"\\])*"/, CHARACTER),
  body: 'braces',
  // A module of tests in a file of its own runs only while it is declared.
  test: /#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{};]*?\bfn +(?<name>\w+)|#\[cfg\(test\)\]\s*(?:pub +)?mod +(?<otherName>\w+)(?=;)/,
  helper: /\bfn +(?<name>\w+)/,
  suite: /\bmod +(?<name>\w+)(?=\s*\{)/,
  assertion: /\b(?:prop_)?assert\w*!|\bshould_panic(?=\()/,
  table: CASES,
  switches: [
    skipped(/#\[ignore\b|#\[cfg_attr\([^\]]*\bignore\b/),
    { what: 'put behind a cfg', pattern: /#\[cfg\((?!\s*test[\s,]*\))/, reach: 'attribute' },
    { what: 'put behind a cfg', pattern: /#!\[cfg\((?!\s*test[\s,]*\))/, reach: 'scope' },
    inverted(/#\[should_panic\b/),
  ],
};

const jvm: Language = {
  files: /\.(java|kt)$/,
  comment: SLASHES,
  string: any(TRIPLE, DOUBLE, CHARACTER, /`[^`\n]*`/),
  body: 'braces',
  test: /@(?:Parameterized|Repeated)?Test\b[^;]{0,600}?\b(?:void|fun) +(?<name>\w+|"_*")/,
  suite: /\b(?:(?:public|final|internal) +)*class +(?<name>\w+)/,
  assertion: /\b(?:assert\w*|verify|andExpect)(?=\s*[(<{])/,
  switches: [skipped(/@(?:Disabled|Ignore|Enabled)\w*|\bassume(?:True|False|That)\(|\benabled\s*=\s*false/)],
};

const csharp: Language = {
  files: /\.cs$/,
  comment: SLASHES,
  string: any(TRIPLE, /@"(?:""|[^"])*"/, DOUBLE, CHARACTER),
  body: 'braces',
  test: /\[(?:Fact|Theory|Test|TestCase|TestMethod)\b[^;]{0,2000}?\b(?:void|Task) +(?<name>\w+)/,
  suite: /\b(?:(?:public|sealed|internal) +)*class +(?<name>\w+)/,
  assertion: /\b\w*Assert\.\w+|\b\w+\.Should\w*(?=\()|\bInlineData(?=\()/,
  switches: [skipped(/\bSkip\s*=|[[,] *(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip)\b/)],
};

const ruby: Language = {
  files: /\.rb$/,
  comment: HASH,
  string: any(DOUBLE, SINGLE),
  body: 'indent',
  test: /\bdef +(?<name>test_\w+)|(?<![\w.:])(?:[xf]?it|x?specify|test|scenario)(?=[ (]+["{d])/,
  suite: /\b(?:RSpec\.)?[xf]?(?:describe|context)\b/,
  assertion: /(?<![\w.])(?:expect(?= *[({])|is_expected|assert\w*|refute\w*)|\.(?:must|wont)_\w+/,
  switches: [
    skipped(/\bx(?:it|specify|describe|context)\b|^ *(?:skip|pending)\b|, *(?::skip\b|skip:|:pending\b|pending:)/),
    { what: 'left out by a focus', pattern: /\bf(?:it|describe|context) |, *(?::focus\b|focus: true)/, reach: 'file' },
  ],
};

const shell: Language = {
  files: /\.(sh|bash|bats)$/,
  comment: HASH,
  string: any(DOUBLE, /'[^']*'/),
  body: 'braces',
  test: /@test\b|^(?:function +)?(?<name>test\w+) *\(\)/,
  assertion:
    /(?<=^[ \t]*(?:if +)?(?:! +)?)(?:\[\[? |test |assert\w* |refute\w* |diff |cmp )|\bgrep +-\w*q|\bexit 1\b|^set -\w*e/,
  switches: [skipped(/^[ \t]*skip\b/), cutShort(/^exit(?: 0)?[ \t]*\n(?=\s*\S)|^[ \t]*set \+e/)],
};

const LANGUAGES = [javascript, python, go, rust, jvm, csharp, ruby, shell];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
