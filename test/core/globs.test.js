import { expect, test } from 'vitest';
import { matches } from '../../src/sys/globs.ts';

test.each([
  ['api/.env.local', ['.env*'], true],
  ['db/migrations/1.sql', ['migrations/'], true],
  ['db/migrations/1.sql', ['migrations/**'], false],
  ['src/a.ts', ['./src'], true],
  ['app/(auth)/[id]/page.tsx', ['app/(auth)/[id]/**'], true],
  ['.env.example', ['.env*', '!.env.example'], false],
  ['src/a.ts', ['!db/README.md'], false],
])('%s in %j: %s', (path, globs, expected) => expect(matches(path, globs)).toBe(expected));
