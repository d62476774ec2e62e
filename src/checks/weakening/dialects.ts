// How tests look in each language. The rules see one statement's own tokens, in the form of `codeOf`.
import type { Language } from '../syntax/languages.ts';

export interface Dialect {
  test: RegExp;
  suite?: RegExp;
  /** Code that the runner calls around the tests. */
  hook?: RegExp;
  assertion: RegExp;
  /** A statement that fails the test, so that the assertion is the condition around it. */
  failure?: RegExp;
  /** Ends the process as a success. */
  exit?: RegExp;
  /** What holds tests back. Each key completes "2 tests ...". */
  switches: Record<string, RegExp>;
  /** The same, for every test of the file. */
  fileSwitches?: Record<string, RegExp>;
}

const any = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));
/** An option of a test's declaration that is switched on. */
const option = (names: string) =>
  new RegExp(`\\b(${names})(?<=("" ,|test \\() \\{ [^{}]{1,200}) ([,}]|: (?!false)\\S+)(?=.*\\{\\})`);

/** Whether a runner leaves a tag out is set elsewhere, so the usual ones count. */
const TAGS = 'slow|flaky|manual|wip|broken|nightly|integration|e2e|quarantined?';
const TAGGED = 'given a tag that runners often leave out';

const javascript: Dialect = {
  test: /^(await |return )?([xf]?it|x?test|specify|[a-z]\w*Test(?= .*"" , .*\{\})|(Deno|t) \. test)(?! \. (describe|step|use|extend|before|after|set|info|slow))( \. \w+| \[ "" \]){0,4} (?=[("])(?!.*\( \)$)(.*\{\}|.*"" , \w+ \)$|\( "" \)$)/,
  suite: /^(await )?([xf]?describe|x?context|suite|test \. describe)\b.*\{\}/,
  hook: /^(\w+ \. )?((before|after)(Each|All)?|setup|teardown) \(|\bmochaHooks\b/,
  assertion: any(
    /(?<!\. |function )\b(expect([A-Z]\w*| \. soft| \. poll)?|assert\w*( \. \w+){0,4}|(deep)?[sS]trictEqual|deepEqual) [(<]/,
    /\b(t|chai) \. (assert|expect|is|not|true|false|truthy|falsy|ok|equal|same|deepEqual|like|throws\w*|regex|match)\b|\. (should|expect)\b/,
  ),
  failure: /^throw\b|^process \. exit( \( 1|Code = 1)|^(done|reject|fail) \( \w/,
  exit: /\bprocess \. exit \( (0 )?\)|^process \. exitCode = 0/,
  switches: {
    skipped: any(
      /([tT]est|\bit|describe|suite|context|specify)( \. \w+){0,4} (\. (skip|todo|skipIf|runIf|fixme|ignore)\b|\[ "" \])/,
      /(?<!\. )\bx(it|test|describe|context)\b|^(\w+ && |return )?(\w+ \. )?(skip|todo|pending) \( (?!\d)|\b(t|this|ctx) \. skip \(/,
      /^const \w+ = \{ skip : true \}/,
      option('skip|todo|ignore'),
    ),
    'retried until they pass': any(/\b(jest \. retryTimes|this \. retries) \(/, option('retry|retries')),
    'expected to fail': any(/\b(it|test)( \. \w+){0,4} \. fail(s|ing)?\b/, option('fails|expectFailure')),
  },
  fileSwitches: {
    'left out by .only': any(
      /\b(it|test|describe|suite|context)( \. \w+){0,4} \. only\b|^f(it|describe) \( ""/,
      option('only'),
    ),
    'given a fake assertion':
      /^const \{ \w+ : (it|test) \}|^expect \. extend \( \{ to(Be|Equal)\b|^(function (test|it) \(|(const|let|var) (test|it) = \(|(global\w* \. (expect|test|it)|assert \. \w+) = )/,
  },
};

const python: Dialect = {
  test: /(^| )def test/,
  suite: /(^| )class \w/,
  hook: /\bdef ((async)?(set_?up|tear_?down)|pytest_)|\bautouse = True/i,
  assertion: /(?<!def )\b(assert\b|assert(_\w+|[A-Z]\w*) \(|(raises|warns) \()/,
  failure: /^raise\b|^(self|pytest) \. fail \(|^sys \. exit \( 1/,
  exit: /^(sys \. exit|exit|quit) \( (0 )?\)|\b(os \. _exit|pytest \. exit) \(|\bexitstatus = /,
  switches: {
    skipped: any(
      /(?<!marks = (\[ )?pytest \. )\bmark \. skip(if)?\b|(@( \w+ \.)?|unittest \.) skip(If|Unless|if)?\b|\b__(test__ = False|unittest_skip__)/,
      /(^|pytest \. )(skip|importorskip) \(|\bskipTest \(|\bSkipTest\b|\bfixture\b(?=.* def test)/,
      // Runners collect only the classes that are named Test... or extend a test case.
      /^class (?!Test)(?=\w+ (\( (object )?\) )?:)/,
    ),
    'expected to fail': /(?<!marks = (\[ )?pytest \. mark \. )\bxfail\b|\bexpectedFailure\b/,
    [TAGGED]: new RegExp(`\\bmark \\. (${TAGS})\\b`),
    'handed to a hook that can drop them':
      /\bdef pytest_(collection_modifyitems|ignore_collect|pyfunc_call|runtest_makereport|runtest_protocol|runtestloop)\b/,
  },
  fileSwitches: { 'run by code of their own': /^def (load_tests \(|run \( self , result)/ },
};

const go: Dialect = {
  test: /^func (\( [^()]*\) )?(Test(?!Main\b)|Fuzz|Example)(?![a-z])/,
  hook: /^func (\( [^()]*\) )?(TestMain|init|(Setup|Before)(Test|Suite)) /,
  assertion:
    /\b(assert|require|is) \. (?!New\b)[A-Z]\w* \(|^s(uite)? \. (Require|Assert|Equal|NoError|True)\b|\bExpect \(|^\/\/ Output/,
  failure: /^(t|tb|f|b) \. (Error|Fatal|Fail)\w* \(|^panic \(/,
  exit: /\bos \. Exit \( 0 \)/,
  switches: {
    skipped: /\. Skip(f|Now)? \( (?!\d)|\bruntime \. Goexit\b/,
    'made to ignore failures': /^(_ = )?recover \( \)$|(&|new \() testing \. T\b/,
  },
  fileSwitches: { 'put behind a build tag': /^\/\/ build ""/ },
};

const rust: Dialect = {
  // A module of tests in a file of its own runs only while it is declared.
  test: /# \[ (\w+ :: )*(test|rstest|test_case)\b.* fn |# \[ cfg \( test \) \] (pub )?mod \w+$/,
  suite: /(^| )mod \w+ \{\}/,
  assertion: /\b(prop_)?assert\w* [([{]/,
  failure: /^(panic|unreachable) \(/,
  exit: /\bprocess :: exit \( 0 \)/,
  switches: {
    skipped: /# \[ (cfg_attr \( [^\]]*)?ignore\b/,
    'put behind a cfg': /# (! )?\[ cfg \( (?!test (, )?\))/,
    'expected to fail': /# \[ should_panic\b/,
  },
  fileSwitches: { 'given a fake assertion': /^macro_rules! assert(_eq|_ne)? / },
};

const java: Dialect = {
  test: /@ (\w+ \. )*(Parameterized|Repeated)?Test(Factory)?\b|\bvoid test\w* \( \)/,
  suite: /(?<!\. )\bclass \w/,
  hook: /@ (Before|After)\w*|\bvoid setUp\b/,
  assertion: /(?<!void )\b(assert\w*|verify\w*|andExpect) \(|^assert /,
  failure: /^(\w+ \. )?fail \(|^throw\b/,
  exit: /\bSystem \. exit \( 0 \)/,
  switches: {
    skipped:
      /@ (\w+ \. )*(Disabled|Ignore|Enabled)\w*|\b(assum(e|ing)[A-Z]\w*|Assumptions \. abort) \(|^abort \(|(?<=@ Test \( [^()]*)enabled = false|\bnew (TestAborted|Skip)Exception\b/,
    'declared so that the runner passes them over': /@ Test\b.* (private|static) .*void |^(public )?abstract class /,
    [TAGGED]: /@ (Tag|Category) \(/,
    'expected to fail': /@ Test \( expected\w* = \w+/,
  },
};

const csharp: Dialect = {
  test: /[[,] (\w*Fact|\w*Theory|Test|TestCase\w*|(Data)?TestMethod) [\](,]/,
  suite: /\bclass \w/,
  hook: /\[ (\w*SetUp|\w+Initialize)\b|^public \w+ \(/,
  assertion: /\b\w*Assert \. (?!Ignore|Inconclusive|Pass|Skip|Fail)\w|\. (Should|Verify)\w* \(/,
  failure: /^Assert \. Fail\b|^throw\b/,
  switches: {
    skipped: /\bSkip (=|\. If\w*)|[[,] (Ignore|Explicit)\b|\bAssert \. (Ignore|Inconclusive|Pass|Skip\w*)|^Assume \./,
  },
};

const ruby: Dialect = {
  test: /^def test_|^([xf]?it|x?specify|test|x?scenario|x?example)\b(?! [=.]).*\{\}/,
  suite: /^(RSpec \. )?([xf]?(describe|context)|feature|class|module) /,
  hook: /^(def |\w+ \. )?(before|after|around|setup|teardown|before_setup)\b/,
  assertion: /(?<!\. |def )\b(expect [({]|is_expected|assert\w*|refute\w*)|\. (must_|wont_|should)/,
  failure: /^(flunk|raise|fail|abort)\b/,
  exit: /^exit!?( \(? ?(0|true)\b|$)/,
  switches: {
    skipped:
      /^(RSpec \. )?x(it|specify|describe|context|scenario|example)\b|(^|\. |&& )(skip|pending|omit)\b(?! [=.]| \( \d)|, (:(skip|pending)\b|(skip|pending|if|unless) : (?!false))(?=.*\{\})|\. filter_run_excluding\b.*/,
    [TAGGED]: new RegExp(`, (:(${TAGS})\\b|(${TAGS}) : true)(?=.*\\{\\})`),
    'moved into shared examples, which may not be used': /^(RSpec \. )?shared_(examples|examples_for|context)\b/,
  },
  fileSwitches: { 'left out by a focus': /^f(it|describe|context) |, (:focus\b|focus : true)/ },
};

const shell: Dialect = {
  test: /^@test |^(function )?test\w+ (\( \) )?\{\}/,
  hook: /^(function )?(oneTime)?set_?up(_file|_suite)?\b/i,
  assertion:
    /^(! )?(\[\[?|\(\(|test|assert\w*|refute\w*|diff|cmp) |\bgrep -\w*q|\|\| (exit|return|fail|die)\b|^set -\w*e/,
  failure: /^(exit|return) [1-9]|^(fail|die|false)\b/,
  exit: /(^|&& |\|\| )exit( 0)?$|^set \+e/,
  switches: { skipped: /(^|&& |\|\| )(skip|startSkipping)\b/ },
};

const BY_GRAMMAR = { javascript, typescript: javascript, tsx: javascript, python, go, rust, java, ruby };
export const DIALECTS: Record<Language, Dialect> = { ...BY_GRAMMAR, 'c-sharp': csharp, bash: shell };
