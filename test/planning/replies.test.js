import { expect, test } from 'vitest';
import { readReply } from '../../src/app/planning/questions.ts';

const questions = [1, 2, 3].map((number) => ({ options: ['a', 'b', 'c'].map((letter) => letter + number) }));

test.each([
  ['', {}, ''],
  ['1A 2C', { 0: 'a1', 1: 'c2' }, ''],
  ['1b,3a.', { 0: 'b1', 2: 'a3' }, ''],
  ['1A2B3C', { 0: 'a1', 1: 'b2', 2: 'c3' }, ''],
  ['1: A; 2) b 3 c', { 0: 'a1', 1: 'b2', 2: 'c3' }, ''],
  ['B c, A', { 0: 'b1', 1: 'c2', 2: 'a3' }, ''],
  ['1AC 2a+b', { 0: 'a1; c1', 1: 'a2; b2' }, ''],
  ['1A 2: a cookie, for 3 days 3B', { 0: 'a1', 1: 'a cookie, for 3 days', 2: 'b3' }, ''],
  ['2B but keep the old form', { 1: 'b2' }, 'but keep the old form'],
  ['2FA for admins, and 3D maps', {}, '2FA for admins, and 3D maps'],
  ['3 days is enough', {}, '3 days is enough'],
  ['1st do the API', {}, '1st do the API'],
])('%j', (typed, answers, remark) => {
  const reply = readReply(typed, questions);
  expect({ answers: Object.fromEntries(reply.answers), remark: reply.remark }).toEqual({ answers, remark });
});

test('a choice that does not exist is named', () => {
  expect(readReply('1A 2F', questions)).toBe('Question 2 has no option F: choose from A to C.');
  expect(readReply('4A', questions)).toBe('There is no question 4.');
});
