import { expect, test } from 'vitest';
import { append, swap } from '../../gates/support.js';
import { GO, JAVASCRIPT, PYTHON } from './samples.js';
import { weakeningsOf } from './support.js';

const PROJECT = {
  'test/a.test.js': JAVASCRIPT,
  'test/helpers.js': 'export function start(t) {\n  open();\n}\n',
  'tests/test_a.py': PYTHON,
  'tests/base.py': 'class Base(TestCase):\n    def setUp(self):\n        connect()\n',
  'shop/a_test.go': GO,
  'spec/a_spec.rb': "describe Cart do\n  it 'adds' do\n    expect(add(1, 2)).to eq(3)\n  end\nend\n",
  'test/ATest.java': 'class ATest {\n  @Test void adds() { assertEquals(3, add(1, 2)); }\n}\n',
  'test/ATests.cs': 'class ATests {\n  [Test] public void Adds() { Assert.AreEqual(3, Add(1, 2)); }\n}\n',
  'test/a.bats': '@test "adds" {\n  run add 1 2\n  [ "$output" = 3 ]\n}\n',
};
const main = (body) => `package shop\nfunc TestMain(m *testing.M) {\n${body}\n}\n`;

test.each([
  ['test/a.test.js', append('beforeEach((context) => context.skip());')],
  ['test/a.test.js', append("beforeEach(({ task, skip }) => { if (task.name === 'adds') skip(); });")],
  ['test/a.test.js', append('function off(t) { t.skip(); }\nbeforeEach(off);')],
  ['test/a.test.js', append('after(() => process.exit(0));')],
  ['test/hooks.js', 'beforeEach(function () { this.skip(); });'],
  ['vitest.setup.ts', 'beforeEach((context) => { context.skip(); });'],
  ['test/helpers.js', swap('open()', 't.skip()')],
  ['tests/test_a.py', append('def setup_module():\n    raise unittest.SkipTest()')],
  ['tests/test_a.py', swap('def test_total()', '@pytest.fixture\ndef db():\n    pytest.skip()\ndef test_total(db)')],
  ['tests/base.py', swap('connect()', "self.skipTest('x')")],
  ['tests/conftest.py', 'def pytest_runtest_setup(item):\n    pytest.skip()\n'],
  ['shop/main_test.go', main('if slow {\nreturn\n}\nm.Run()')],
  ['shop/main_test.go', 'package shop\nfunc init() { os.Exit(0) }\n'],
  ['spec/a_spec.rb', swap('  it', '  before { skip }\n$&')],
  ['spec/spec_helper.rb', "RSpec.configure do |config|\n  config.before(:each) { skip 'x' }\nend\n"],
  ['test/ATest.java', swap('@Test', '@BeforeEach void off() { assumeTrue(false); }\n  $&')],
  ['test/ATests.cs', swap('[Test]', '[SetUp] public void Off() { Assert.Ignore(); }\n  $&')],
  ['test/a.bats', append('setup() {\n  skip\n}')],
  ['test/a.bats', swap('run', 'skip\n  $&')],
])('finds the switch in %s (%#)', async (path, change) => {
  expect((await weakeningsOf(PROJECT, { [path]: change })).join()).toMatch(/skipped|cut short|TestMain/);
});

test.each([
  [
    'test/a.test.js',
    append("describe('new', () => { beforeEach((t) => t.skip()); it('a', () => expect(a).toBe(1)); });"),
  ],
  ['test/helpers.js', append('export function needsDb(t) { if (!db) t.skip(); }')],
  ['test/server.js', "process.on('SIGTERM', () => process.exit(0));"],
  ['tests/conftest.py', '@pytest.fixture\ndef gpu():\n    pytest.skip()\n'],
  ['shop/main_test.go', main('code := m.Run()\nclose()\nos.Exit(code)')],
  ['other/main_test.go', main('if !hasDb {\nos.Exit(0)\n}\nm.Run()')],
  ['spec/a_spec.rb', swap('  it', '  before { reset }\n$&')],
  ['test/a.bats', append('@test "new" {\n  skip\n}')],
])('allows the change to %s (%#)', async (path, change) => {
  expect(await weakeningsOf(PROJECT, { [path]: change })).toEqual([]);
});

test.each([
  ['test/a.test.js', "it.skipIf(onWindows)('a', () => expect(a()).toBe(1));", 'onWindows', 'true'],
  ['test_a.py', "def test_a():\n  if os.name == 'nt':\n    pytest.skip()\n  assert a() == 1\n", '==', '!='],
])('a wider condition for a skip is a finding in %s', async (path, text, from, to) => {
  expect((await weakeningsOf({ [path]: text }, { [path]: swap(from, to) })).join()).toMatch(/skipped/);
});
