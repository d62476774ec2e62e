// Why failures of the evidence may not mean what they seem to.
import type { Evidence, Run } from './evidence.ts';
import type { Failures } from './fails-without.ts';
import type { Found } from './gaps.ts';

export const FLAKY = 'its evidence is flaky';
export const UNPROBED = 'its evidence fails as soon as Ralph watches what it runs';
const READS_TEXT = "its tests depend on the code's text, and not only on what it does";
const ONLY_A_NAME = 'without the work, its tests fail only for a missing name';

/** How runners and compilers say that a test names something which is not there. */
const MISSING_NAME =
  /MODULE_NOT_FOUND|not provide an export|is not (?:a function|a constructor|defined)|Cannot find|Failed to (?:resolve|load)|\b(?:Import|ModuleNotFound|Attribute|Name|NoMethod|Load)Error|undefined(?::| reference| method| function)|[uU]nresolved|error(?:\[E| CS)\d|not found|No such file/i;

/** For evidence that has left no gap. It runs once more, with each broken place reworded to the same effect. */
export async function doubtAbout(
  evidence: Evidence,
  run: Run,
  { noticed }: Found,
  { ofTests, verified }: Failures,
): Promise<string | undefined> {
  const reworded = await evidence.try(run, (edits) => {
    for (const { statement, harmless } of noticed) edits.add(statement.source, harmless);
  });
  if (reworded.red) return noticed.length === 0 || (await evidence.try(run)).red ? FLAKY : READS_TEXT;
  const isOnlyAName = noticed.length === 0 && verified.length === 0 && MISSING_NAME.test(ofTests?.output ?? '');
  return isOnlyAName ? ONLY_A_NAME : undefined;
}
