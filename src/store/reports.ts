// The outcome of each test, by a key that is small enough for the journal.

import fs from 'node:fs';
import path from 'node:path';
import type { TestReport } from '../core/gate.ts';
import { makePrivateDir, namesIn, PRIVATE_FILE, readJson, writeAtomic } from '../sys/files.ts';
import { sha256 } from '../sys/hash.ts';

const reportsDir = (stateDir: string) => path.join(stateDir, 'reports');

export const reportsIn = (stateDir: string) => ({
  async save(report: TestReport): Promise<string> {
    const text = JSON.stringify(report);
    const key = sha256(text, 24);
    writeAtomic(path.join(makePrivateDir(reportsDir(stateDir)), key), text, { mode: PRIVATE_FILE, durable: false });
    return key;
  },
  load: async (key: string) => readJson<TestReport>(path.join(reportsDir(stateDir), key)),
});

export function dropReportsExcept(stateDir: string, kept: readonly string[]): void {
  const dir = reportsDir(stateDir);
  for (const key of namesIn(dir)) if (!kept.includes(key)) fs.rmSync(path.join(dir, key));
}
