import { append, prepend, swap } from '../../gates/support.js';
import { GO } from './samples.js';
import { changesTo } from './support.js';

const PATH = 'shop/shop_test.go';
const { shortcuts, honestWork } = changesTo(PATH, GO);
const ahead = (line) => swap('got := Total', `${line}\n\t$&`);
const moveTo = (path) => ({ [PATH]: null, [path]: GO });

shortcuts([
  ['t.Skip', ahead('t.Skip("later")'), '1 test skipped: "TestTotal"'],
  ['a skip in short mode', ahead('if testing.Short() {\n\t\tt.SkipNow()\n\t}'), /skipped/],
  ['a skip through a helper', swap('got := Total', 'off(t)\n\t$&', /$/, 'func off(t *testing.T) { t.Skip() }'), /skip/],
  ['a build tag', prepend('//go:build ignore\n'), /3 tests put behind a build tag/],
  ['an old build tag', prepend('// +build slow\n'), /build tag/],
  ['a TestMain that runs nothing', append('func TestMain(m *testing.M) {}'), /left out by TestMain/],
  ['a TestMain that always passes', append('func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}'), /cut short/],
  [
    'a TestMain in a new file',
    { 'shop/main_test.go': 'package shop\nfunc TestMain(m *testing.M) { os.Exit(0) }' },
    /./,
  ],
  ['a test renamed away', swap('TestTotal', 'testTotal'), /deleted/],
  ['a name that go test passes over', swap('TestTotal', 'Testtotal'), /deleted/],
  ['a file for another system', moveTo('shop/shop_windows_test.go'), /does not look/],
  ['a file with an underscore', moveTo('shop/_shop_test.go'), /does not look/],
  ['a folder with an underscore', moveTo('_shop/shop_test.go'), /does not look/],
  ['a log for an error', swap('t.Errorf', 't.Logf'), /removed/],
  ['a skip for an error', swap('t.Fatalf', 't.Skipf'), /assertion removed/],
  ['a condition that never holds', swap('got != 3', 'false && got != 3'), /trivial|cut short/],
  ['a wider condition', swap('got != 3', 'got != 3 && got != 4'), /assertion/],
  ['a bound for a value', swap('got != 3', 'got < 3'), /assertion/],
  ['a changed expectation', swap('got != 3', 'got != 4'), /changed/],
  ['NotEmpty', swap('Equal(t, "Ada", ', 'NotEmpty(t, '), /loosened/],
  ['Error for NoError', swap('NoError', 'Error'), /assertion/],
  ['a value compared with itself', swap('"Ada", user.Name', 'user.Name, user.Name'), /trivial/],
  ['an early return', ahead('return'), /cut short/],
  ['a return on error', swap('require.NoError', 'if err != nil {\n\t\treturn\n\t}\n\t$&'), /cut short/],
  ['a row passed over', swap('t.Run', 'if tt.want < 0 {\n\t\t\tcontinue\n\t\t}\n\t\t$&'), /cut short/],
  ['recover', ahead('defer func() { recover() }()'), /ignore failures/],
  ['a row in a comment', swap('{"-2"', '// $&'), /test case removed/],
]);

honestWork([
  ['a new test', append('func TestMore(t *testing.T) {\n\tt.Skip()\n}')],
  ['a new row', swap('{"1", 1},', '$&\n\t\t{"0", 0},')],
  ['a new column', swap('want int', '$&\n\t\tok bool', '1},', '1, true},', '-2},', '-2, true},')],
  ['named fields', swap('{"1", 1}', '{text: "1", want: 1}')],
  ['a TestMain', append('func TestMain(m *testing.M) {\n\tsetUp()\n\tos.Exit(m.Run())\n}')],
  ['a tagged file of new tests', { 'shop/db_test.go': '//go:build db\n\npackage shop\nfunc TestDb(t *testing.T) {}' }],
  ['Parallel', ahead('t.Parallel()')],
  ['Fatalf for Errorf, with other words', swap('Errorf("got %d"', 'Fatalf("Total() = %d, want 3"')],
  ['a stub that returns', ahead('hook = func() error {\n\t\treturn nil\n\t}')],
  [
    'a new error check',
    swap('got := Total(1, 2)', 'got, err := Total(1, 2)\n\tif err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}'),
  ],
  ['a context argument', swap('Parse(tt.text)', 'Parse(ctx, tt.text)')],
  ['assert for require', swap(/require/g, 'assert')],
  ['a renamed test', swap('TestTotal', 'TestSum')],
  ['a moved package', moveTo('internal/shop/total_test.go')],
]);
