import { expect, test } from 'vitest';
import { fill } from '../../src/core/template.ts';
import { holds, textOf } from './support.js';

test('a section is kept only where its value is', () => {
  const template = 'a\n\n{{#b}}\nb={{b}}{{#c}} c{{/c}}\n\n{{/b}}\nz';
  expect(fill(template, { b: 1, c: 'yes' })).toBe('a\n\nb=1 c\n\nz');
  expect(fill(template, { b: false, c: 'yes' })).toBe('a\n\nz');
});

test('a value is never read as template', () => {
  holds(textOf('{{b}}', '{{#b}}', '{{/a}}', '$&', "$'", '\n\n\n'), (a) => {
    expect(fill('<{{#a}}{{a}}{{/a}}>', { a, b: 'no' })).toBe(`<${a}>`);
  });
});
