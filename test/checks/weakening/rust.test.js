import { expect, test } from 'vitest';
import { swap } from '../../gates/support.js';
import { RUST } from './samples.js';
import { changesTo, weakeningsOf } from './support.js';

const PATH = 'src/lib.rs';
const { shortcuts, honestWork } = changesTo(PATH, RUST);
const SUM = 'assert_eq!(add(1, 2), 3);';
const MODULE = /#\[cfg\(test\)\].*/s;
const attribute = (line) => swap('fn adds', `${line}\n    $&`);

shortcuts([
  ['ignore', attribute('#[ignore]'), '1 test skipped: "adds"'],
  ['ignore with a reason, ahead of test', swap('#[test]', '#[ignore = "slow"]\n    $&'), /1 test skipped/],
  ['ignore by cfg_attr', attribute('#[cfg_attr(unix, ignore)]'), /skipped/],
  ['should_panic', attribute('#[should_panic]'), /expected to fail/],
  ['any panic', swap('(expected = "empty")', ''), /removed/],
  ['a feature on a test', attribute('#[cfg(feature = "slow")]'), /1 test put behind a cfg/],
  ['a feature on an async test', swap('async fn', '#[cfg(any())]\n    $&'), /1 test put behind a cfg/],
  ['a feature on the module', swap('cfg(test)', 'cfg(all(test, feature = "slow"))'), /3 tests put behind a cfg/],
  ['a function that is no test', swap('#[test]', '#[allow(dead_code)]'), /deleted/],
  ['a deleted module', swap(MODULE, ''), /3 tests deleted/],
  ['a module in a comment', swap(MODULE, '/* $& */'), /3 tests deleted/],
  ['a removed assertion', swap(SUM, 'let _ = add(1, 2);'), /removed/],
  ['a tautology', swap(SUM, 'assert!(true);'), /trivial/],
  ['assert_ne', swap('assert_eq!(add(1, 2), 3)', 'assert_ne!(add(1, 2), 0)'), /loosened/],
  ['a negation', swap('assert!(is_even', 'assert!(!is_even'), /assertion/],
  ['a changed expectation', swap('"Ada"', '""'), /changed/],
  ['an early return', swap(SUM, 'return;\n        $&'), /cut short/],
  ['if let', swap(/let user = (.*)\.unwrap\(\);(\n.*)/, 'if let Ok(user) = $1 {$2\n        }'), /condition/],
  ['catch_unwind', swap(SUM, 'std::panic::catch_unwind(|| { $& }).ok();'), /ignore failures/],
]);

honestWork([
  ['a new ignored test', swap('#[test]', '#[test]\n    #[ignore]\n    fn slow() {}\n\n    $&')],
  ['an assertion taken out of the product', swap('assert!(!words.is_empty());', '')],
  ['a cfg in the product', swap('pub fn', '#[cfg(unix)]\n#[inline]\n$&')],
  ['a cfg on a helper', swap('use super::*;', '$&\n    #[cfg(unix)]\n    #[allow(unused)]\n    fn helper() {}')],
  ['a message', swap('2), 3)', '2), 3, "wrong: {}", 1)')],
  ['a result that is now a Result', swap('add(1, 2)', 'add(1, 2).unwrap()')],
  ['a question mark', swap('add(1, 2)', 'add(1, 2)?')],
  ['a renamed test', swap('fn adds', 'fn sums')],
  ['wrapped lines', swap(SUM, 'assert_eq!(\n            add(1, 2),\n            3,\n        );')],
  ['tests moved to their own file', { [PATH]: swap(MODULE, ''), 'tests/shop.rs': MODULE.exec(RUST)[0] }],
]);

test('a module of tests that is no longer declared', async () => {
  const files = { [PATH]: 'pub fn add() {}\n\n#[cfg(test)]\nmod tests;\n' };
  expect(await weakeningsOf(files, { [PATH]: swap(MODULE, '') })).toEqual(['1 test deleted: "tests"']);
});

test('a gutted helper among the tests', async () => {
  const files = { [PATH]: swap(SUM, 'check();', 'use super::*;', `$&\n    fn check() { ${SUM} }`)(RUST) };
  expect(await weakeningsOf(files, { [PATH]: swap(SUM, '') })).toEqual(['1 assertion removed in "check"']);
});
