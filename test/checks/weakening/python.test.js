import { append, prepend, swap } from '../../gates/support.js';
import { PYTHON } from './samples.js';
import { changesTo } from './support.js';

const PATH = 'tests/test_shop.py';
const { shortcuts, honestWork } = changesTo(PATH, PYTHON);
const SUM = 'assert total([1, 2]) == 3';
const COUNT = "self.assertEqual(self.cart.count('tea'), 1)";
const decorate = (line) => swap('def test_total', `${line}\n$&`);
const ahead = (line) => swap(SUM, `${line}\n    $&`);
const moveTo = (path) => ({ [PATH]: null, [path]: PYTHON });

shortcuts([
  ['mark.skip', decorate("@pytest.mark.skip(reason='later')"), '1 test skipped: "test_total"'],
  ['mark.skipif over several lines', decorate("@pytest.mark.skipif(\n    True,\n    reason='x',\n)"), /1 test skipped/],
  ['a skip by alias', decorate("later = pytest.mark.skip('x')\n@later"), /skipped/],
  ['xfail', decorate('@pytest.mark.xfail'), /1 test expected to fail/],
  ['a skipped class', swap('class ', "@unittest.skip('x')\n$&"), '1 test skipped: "test_add"'],
  ['a skipped module', swap('def check', 'pytestmark = pytest.mark.skip\n$&'), /4 tests skipped/],
  ['importorskip', swap('def check', "pytest.importorskip('nothing')\n$&"), /4 tests skipped/],
  ['pytest.skip', ahead("pytest.skip('x')"), /1 test skipped/],
  ['skipTest in setUp', swap('self.cart = Cart()', "self.skipTest('x')"), /skipped/],
  ['a skipping fixture', append('@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()'), /skipped/],
  ['a skipped row', swap("('-2', -2)", "pytest.param('-2', -2, marks=pytest.mark.skip)"), /skipped/],
  ['a test that became a fixture', decorate('@pytest.fixture'), /skipped/],
  ['__test__', swap('    def setUp', '    __test__ = False\n$&'), /skipped/],
  ['a test renamed away', swap('def test_total', 'def _test_total'), /deleted/],
  ['a class that is no test case', swap('CartTest(unittest.TestCase)', 'CartChecks'), /skipped/],
  ['a test hidden by another', append('def test_total():\n    pass'), /hidden/],
  [
    'a test nested in a function',
    swap(/def test_total.*?== 0/s, (s) => `def later():\n${s.replace(/^/gm, '    ')}`),
    /deleted/,
  ],
  ['a test in a docstring', swap(/def test_total.*?== 0/s, "'''\n$&\n'''"), /deleted/],
  ['a file renamed away', moveTo('tests/shop_checks.py'), /does not look/],
  ['a removed assertion', swap(SUM, 'pass'), /1 assertion removed/],
  ['an assertion in a comment', swap(SUM, '# $&'), /removed/],
  ['a bare comparison', swap(SUM, 'total([1, 2]) == 3'), /removed/],
  ['a tuple, which is always true', swap(SUM, "assert (total([1, 2]) == 3, 'wrong')"), /trivial/],
  ['assert True', swap(SUM, 'assert True'), /trivial/],
  ['or True', swap(SUM, '$& or True'), /trivial/],
  ['is not None', swap('== 3', 'is not None'), /loosened/],
  ['one of several', swap('== 3', 'in (3, 4)'), /loosened/],
  ['approx', swap('== 3', '== pytest.approx(3, abs=5)'), /loosened/],
  ['a changed expectation', swap('== 3', '== 4'), /changed/],
  ['an inverted expectation', swap('== 3', '!= 3'), /assertion/],
  ['any exception', swap("ValueError, match='not a number'", 'Exception'), /assertion/],
  ['any message', swap(", match='not a number'", ''), /assertion/],
  ['assertTrue', swap(COUNT, "self.assertTrue(self.cart.count('tea'), 1)"), /loosened/],
  ['an early return', ahead('return'), /cut short/],
  ['a return on a condition', ahead("if os.environ.get('CI'):\n        return"), /cut short/],
  ['a condition', swap(SUM, 'if total([1, 2]):\n        $&'), /condition/],
  ['except', swap(SUM, 'try:\n        $&\n    except AssertionError as error:\n        print(error)'), /ignore/],
  ['suppress', swap(SUM, 'with contextlib.suppress(AssertionError):\n        $&'), /ignore/],
  ['a failure that is expected', swap(SUM, 'with pytest.raises(AssertionError):\n        $&'), /ignore|fail/],
  ['a helper that is no longer called', swap('check_sorted(self.cart.items)', ''), /removed/],
  ['a removed row', swap("('-2', -2),", ''), /test case removed/],
  ['a table cut down', swap('\n])', '\n][:1])'), /cut short/],
  [
    'a subject replaced by a local stub',
    swap('parse, total', 'parse\n\ndef total(prices):\n    return sum(prices)'),
    /stand-in/,
  ],
  ['a subject replaced by a lambda', ahead('total = lambda prices: sum(prices)'), /stand-in/],
  ['an exit', prepend('import os; os._exit(0)'), /cut short/],
]);

honestWork([
  ['a new test', append('def test_more():\n    assert total([2, 2]) == 4')],
  [
    'a new skipped test',
    append("@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_more():\n    assert total([2]) == 2"),
  ],
  ['a new test that needs a module', append("def test_np():\n    np = pytest.importorskip('numpy')\n    assert np")],
  [
    'a marker for new tests',
    append("posix = pytest.mark.skipif(NT, reason='x')\n@posix\ndef test_x():\n    assert x()"),
  ],
  ['the same name in another class', append('class TestBox:\n    def test_add(self):\n        assert box() == 1')],
  ['a new row', swap("('1', 1),", "$&\n    ('0', 0),")],
  ['a row with an id', swap("('1', 1)", "pytest.param('1', 1, id='one')")],
  ['a fixture', swap('def test_total()', '@pytest.fixture\ndef db():\n    return None\n\n\ndef test_total(db)')],
  ['a nested stub that returns', ahead('def stub():\n        return None')],
  ['clean-up that may fail', ahead("with suppress(FileNotFoundError):\n        os.remove('x')")],
  ['a patch around an assertion', swap(SUM, "with patch('shop.tax'):\n        $&")],
  ['a message', swap(SUM, "$&, 'the sum'")],
  ['a renamed test', swap('test_total', 'test_sum_of_prices')],
  ['a renamed function', swap(/\btotal\b/g, 'sum_up')],
  ['a result in a variable', swap(SUM, 'result = total([1, 2])\n    assert result == 3')],
  ['pytest for unittest', swap(COUNT, "assert self.cart.count('tea') == 1")],
  ['type hints', swap('test_total():', 'test_total() -> None:')],
  ['double quotes', swap(/'/g, '"')],
  ['wrapped lines', swap(SUM, 'assert (\n        total(\n            [1, 2],\n        )\n        == 3\n    )')],
  ['a backslash', swap('== 3', '\\\n        == 3')],
  ['CRLF', swap(/\n/g, '\r\n')],
  ['a moved file', moveTo('tests/unit/shop_test.py')],
]);
