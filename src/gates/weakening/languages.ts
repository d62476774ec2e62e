/** Something that stops tests from running, or from failing. */
export interface Switch {
  /** Completes "2 tests ...". */
  what: string;
  pattern: RegExp;
  /**
   * `test`: it counts only inside a test. `scope`: outside a test, it covers its suite or else its file.
   * `file`: it covers every test in the file. `comment`: likewise, but it is written as a comment.
   */
  reach: 'test' | 'scope' | 'file' | 'comment';
}

/** How tests look in one language. The patterns see code whose comments and strings are blanked. */
export interface Language {
  files: RegExp;
  comment: RegExp;
  string: RegExp;
  /** Where a test ends: with the call that declares it, at its closing brace, or with its indentation. */
  body: 'call' | 'braces' | 'indent';
  /** The start of a test. Its name is the group `name`, or else the first string. */
  test: RegExp;
  suite?: RegExp;
  /** A function that tests may call, with the group `name`. */
  helper?: RegExp;
  assertion: RegExp;
  /** A statement that fails the test, so that the assertion is the condition around it. */
  failure?: RegExp;
  /** Ends at the bracket that opens a table of cases. */
  table?: RegExp;
  switches: Switch[];
}

const any = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));
const skipped = (pattern: RegExp, reach: Switch['reach'] = 'scope'): Switch => ({ what: 'skipped', pattern, reach });
const cutShort = (pattern: RegExp, reach: Switch['reach'] = 'test'): Switch => ({ what: 'cut short', pattern, reach });
const silenced = (pattern: RegExp): Switch => ({ what: 'made to ignore failures', pattern, reach: 'test' });
const inverted = (pattern: RegExp): Switch => ({ what: 'expected to fail', pattern, reach: 'scope' });

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;
const HASH = /(?<![$\w{])#.*/;
const DOUBLE = /"(?:\\[\s\S]|[^"\\\n])*"/;
const SINGLE = /'(?:\\[\s\S]|[^'\\\n])*'/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n])'/;
const JS_REGEX = /\/(?<=(?:[(,=:[!&|?]|=>)\s{0,20}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;
const CASES = /\b\w*(?:[cC]ases|CASES|[tT]ests|[tT]able|[eE]xamples|[sS]cenarios)\b[^=\n(]{0,80}= *(?:vec!|&)?\[/;

const javascript: Language = {
  files: /\.[cm]?[jt]sx?$/,
  comment: SLASHES,
  string: any(DOUBLE, SINGLE, /`(?:\\[\s\S]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/, JS_REGEX),
  body: 'call',
  test: /(?<![\w.$])(?:[xf]?it|x?test|specify|Deno\.test|t\.test)(?!\.(?:describe|step|use|extend|before|after|set|info|slow))(?:\.\w+)*(?=\s*\(|")/,
  suite: /(?<![\w.$])(?:[xf]?describe|x?context|suite|test\.describe)(?:\.\w+)*(?=\s*\(|")/,
  helper: /\bfunction\s+(?<name>\w+)\s*\(|\bconst\s+(?<arrow>\w+)\s*=\s*(?:async\s*)?\([^()]*\)\s*=>/,
  assertion:
    /(?<![\w.$]|function )(?:expect(?:TypeOf)?(?:\.soft|\.poll)?|(?:t\.|console\.)?assert\w*(?:\.\w+)*|(?:deep)?[sS]trictEqual|deepEqual|t\.(?:is|not|true|false|truthy|falsy|ok|equal|same|deepEqual|like|throws\w*|regex|match))(?=\s*[(<])|\.(?:should|expect)\b/,
  failure: /\bthrow\b|\bprocess\.exit(?:\(1|Code = 1)/,
  table: any(/\.(?:each|for)\s*\(\s*\[|\bof\s+\[/, CASES),
  switches: [
    skipped(
      /\b(?:it|test|describe|suite|context|specify)(?:\.\w+)*(?:\.(?:skip|todo|skipIf|runIf|fixme|ignore)\b|\[")/,
    ),
    skipped(
      /\bx(?:it|test|describe|context)\b|[{,]\s*(?:skip|todo|ignore)\s*:(?!\s*(?:false|\d))[^{}]*\}\s*,\s*(?:async|function|\(|\w+\s*=>)/,
    ),
    skipped(/\b(?:t|this|ctx|context)\.(?:skip|todo)\(|(?<![\w.])(?:skip|pending)\(|\bignore\s*:\s*true/, 'test'),
    {
      what: 'left out by .only',
      pattern: /\b(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b|(?<![\w.])f(?:it|describe)\("|\bonly\s*:\s*true/,
      reach: 'file',
    },
    inverted(/\b(?:it|test)(?:\.\w+)*\.(?:fails|failing|fail)\b/),
    cutShort(/\bprocess\.exit\(\s*0?\s*\)/, 'file'),
    {
      what: 'given a fake assertion',
      pattern:
        /\b(?:function|const|let|var)\s+(?:expect|assert|test|it)\b(?!\s*=\s*(?:require|await|chai|base))|\b(?:global\w*\.expect|assert\.\w+)\s*=[^=]/,
      reach: 'file',
    },
    silenced(/\bcatch\s*(?:\(\w*\)\s*)?\{(?![^{}]*\b(?:throw|expect|assert|fail))|\.catch\(\s*\(\w*\)\s*=>\s*\{\s*\}/),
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
    inverted(/\bxfail\b|\bexpectedFailure\b/),
    cutShort(/^(?:sys\.exit|os\._exit|exit|quit)\(0?\)|\b(?:os\._exit|pytest\.exit)\(/, 'file'),
    silenced(
      /\bexcept(?: +\(?(?:AssertionError|Exception|BaseException)\b[^:\n]*)?:(?!\s*(?:raise|assert|pytest\.fail|self\.fail))|\bsuppress\(/,
    ),
  ],
};

const go: Language = {
  files: /\.go$/,
  comment: SLASHES,
  string: any(DOUBLE, CHARACTER, /`[^`]*`/),
  body: 'braces',
  test: /\bfunc +(?:\([^()]*\) *)?(?<name>(?:Test(?!Main\b)|Fuzz|Example)\w*)/,
  helper: /^func +(?<name>(?!Test(?!Main\b)|Fuzz|Example)\w+)/,
  assertion: /\b(?:assert|require|is)\.(?!New\b)[A-Z]\w*(?=\()|\bExpect(?=\()/,
  failure: /\b(?:t|tb|f)\.(?:Error|Fatal|Fail)\w*\(/,
  table: /(?:\[\]|\bmap\[\w+\])(?:struct\s*\{[^{}]*\}|\w*(?:[cC]ase|[tT]est)\w*)\s*\{/,
  switches: [
    skipped(/\.Skip(?:f|Now)?\(/),
    { what: 'put behind a build tag', pattern: /^\/\/ ?(?:go:build|\+build) .*/, reach: 'comment' },
    cutShort(/\bos\.Exit\(0\)|\bfunc TestMain\((?![\s\S]*(?:\.Run\(\)|Main\(m))/, 'file'),
    silenced(/^\s*(?:_ = )?recover\(\)|\{ *(?:_ = )?recover\(\) *\}/),
  ],
};

const rust: Language = {
  files: /\.rs$/,
  comment: SLASHES,
  string: any(/\br#+"[\s\S]*?"#+|\br"[^"]*"|"(?:\\[\s\S]|[^"\\])*"/, CHARACTER),
  body: 'braces',
  test: /#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{};]*?\bfn +(?<name>\w+)/,
  suite: /\bmod +(?<name>\w+)(?=\s*\{)/,
  assertion: /\b(?:prop_)?assert\w*!/,
  table: CASES,
  switches: [
    skipped(/#\[ignore\b|#\[cfg_attr\([^\]]*\bignore\b/),
    {
      what: 'put behind a cfg',
      pattern:
        /#!?\[cfg\((?!test\))(?=[^\]]*\]\s*(?:#\[|(?:pub )?mod \w+\s*\{))|#!\[cfg\((?!test\))|(?<=#\[test\]\s*)#\[cfg\(/,
      reach: 'scope',
    },
    inverted(/#\[should_panic\b/),
    silenced(/\blet _ = (?:std::)?(?:panic::)?catch_unwind/),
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
  switches: [
    skipped(/@(?:Disabled|Ignore|Enabled)\w*|\bassume(?:True|False|That)\(|\benabled\s*=\s*false/),
    silenced(/\bcatch\s*\([^()]*\b(?:AssertionError|Throwable)\b/),
  ],
};

const csharp: Language = {
  files: /\.cs$/,
  comment: SLASHES,
  string: any(TRIPLE, /@"(?:""|[^"])*"/, DOUBLE, CHARACTER),
  body: 'braces',
  test: /\[(?:Fact|Theory|Test|TestCase|TestMethod)\b[^;]{0,2000}?\b(?:void|Task) +(?<name>\w+)/,
  suite: /\b(?:(?:public|sealed|internal) +)*class +(?<name>\w+)/,
  assertion: /\b\w*Assert\.\w+|\b\w+\.Should\w*(?=\()|\bInlineData(?=\()/,
  switches: [
    skipped(/\bSkip\s*=|[[,] *(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip)\b/),
    silenced(/\bcatch\b[^{}]*\{\s*\}/),
  ],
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
  switches: [skipped(/^\s*skip\b/), cutShort(/^exit(?: 0)?[ \t]*\n(?=\s*\S)|^\s*set \+e/, 'file')],
};

const LANGUAGES = [javascript, python, go, rust, jvm, csharp, ruby, shell];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));

/** These skip what follows them in any language. They count only ahead of an assertion. */
export const EARLY_RETURN = /\breturn\b(?: +(?:None|null|nil|undefined|true|True|0|Ok\(\(\)\)))?[ \t]*(?:[;}]|\r?$)/;
export const DEAD_BRANCH = /\b(?:if|while)\s*\(?\s*(?:false|False|0|!true|None|null)\b\s*(?:[):{]|&&|and\b)/;
