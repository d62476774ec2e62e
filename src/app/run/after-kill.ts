// Started once Ralph has been killed: `node after-kill.js ORPHANS`. See sys/kill-watcher.ts.
import type { Orphans } from '../../sys/kill-watcher.ts';
import { endChildren } from '../../sys/survivors.ts';
import { recordFilesAtKill } from '../../workspace/in-place/late-edits.ts';

const { children, stateDir }: Orphans = JSON.parse(process.argv[2] ?? '');
await endChildren(children);
if (stateDir) await recordFilesAtKill(stateDir);
