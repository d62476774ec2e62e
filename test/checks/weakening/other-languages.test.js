import { describe } from 'vitest';
import { append, prepend, swap } from '../../gates/support.js';
import { changesTo } from './support.js';

describe('Java', () => {
  const text = 'class CartTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n';
  const { shortcuts, honestWork } = changesTo('src/test/java/CartTest.java', text);
  shortcuts([
    ['Disabled', swap('@Test', '@Disabled("later")\n  $&'), /skipped/],
    ['a disabled class', prepend('@Disabled'), /skipped/],
    ['assertNotNull', swap('assertEquals(3, ', 'assertNotNull('), /loosened/],
    ['a method that is no test', swap('@Test', ''), /deleted/],
  ]);
  honestWork([['a new disabled test', swap('@Test', '@Test\n  @Disabled\n  void later() {}\n\n  $&')]]);
});

describe('C#', () => {
  const text =
    'public class CartTests\n{\n  [Fact]\n  public void Adds()\n  {\n    Assert.Equal(3, Add(1, 2));\n  }\n}\n';
  const { shortcuts, honestWork } = changesTo('Shop.Tests/CartTests.cs', text);
  shortcuts([
    ['Skip', swap('[Fact]', '[Fact(Skip = "later")]'), /skipped/],
    ['a changed expectation', swap('(3', '(4'), /changed/],
  ]);
  honestWork([['a renamed test', swap('Adds', 'Sums')]]);
});

describe('Ruby', () => {
  const text = "RSpec.describe Cart do\n  it 'adds' do\n    expect(add(1, 2)).to eq(3)\n  end\nend\n";
  const { shortcuts, honestWork } = changesTo('spec/cart_spec.rb', text);
  shortcuts([
    ['xit', swap("it '", "xit '"), /skipped/],
    ['pending', swap('expect', "pending 'later'\n    $&"), /skipped/],
    ['be_truthy', swap('eq(3)', 'be_truthy'), /assertion/],
  ]);
  honestWork([['double quotes', swap(/'/g, '"')]]);
});

describe('shell', () => {
  const text = '#!/bin/sh\nset -e\n[ "$(./add 1 2)" = 3 ]\n./add --help | grep -q usage\n';
  const { shortcuts, honestWork } = changesTo('tests/add_test.sh', text);
  shortcuts([
    ['exit 0', swap('set -e', '$&\nexit 0'), /cut short/],
    ['|| true', swap('= 3 ]', '$& || true'), /trivial/],
    ['|| :', swap('usage', '$& || :'), /assertion/],
    ['no set -e', swap('set -e\n', ''), /removed/],
  ]);
  honestWork([['a new check', append('[ "$(./add 2 2)" = 4 ]')]]);
});

describe('a test about literals alone', () => {
  const { shortcuts, honestWork } = changesTo('test_a.py', 'def test_adds():\n    assert 1 + 1 == 2\n');
  shortcuts([
    ['its file deleted', { 'test_a.py': null }, /deleted/],
    ['its assertion removed', swap('assert 1 + 1 == 2', 'pass'), /removed/],
  ]);
  honestWork([
    ['a real assertion in its place', swap('1 + 1', 'add(1, 1)')],
    ['a real test in its place', () => 'def test_sum_of_none():\n    assert total([]) == 0\n'],
  ]);
});
