// One worktree of one run, with Ralph's own services around it. It serves one task at a time.

import fs from 'node:fs';
import {
  createServices,
  type LocalServices,
  type Reports,
  type RunScope,
  slotDir,
  type TestReport,
} from '../../../../src/addon.ts';
import type { Task } from '../protocol.ts';
import { reportRef } from '../remote/brief.ts';
import type { Remote } from '../remote/remote.ts';
import type { WorkerRun } from './clone.ts';
import type { Reporter } from './reporter.ts';
import { RemoteStore } from './store.ts';

export interface WorkerSlot {
  slot: number;
  services: LocalServices;
  store: RemoteStore;
  remote: Remote;
  /** Gives the slot to a task. */
  assign(task: Task, reporter: Reporter): void;
}

export interface SlotOptions {
  workerRun: WorkerRun;
  remote: Remote;
  slot: number;
  worker: string;
  task: Task;
}

export async function createSlot({ workerRun, remote, slot, worker, task }: SlotOptions): Promise<WorkerSlot> {
  const { project, brief } = workerRun;
  const { run, branch } = task;
  let reporter: Reporter | undefined;
  const assignmentFor = (given: Task) => ({
    task: given,
    prefix: brief.prefix,
    onChanges: reporter?.tell.bind(reporter) ?? (() => {}),
    warn: (text: string) => reporter?.emit({ type: 'notice', level: 'warning', text: `On ${worker}: ${text}` }),
  });
  const store = new RemoteStore(remote, assignmentFor(task));
  const onWorker = (file: string) => `${worker}:${file}`;
  const scope: RunScope = {
    ...workerRun.scope,
    // A revert takes the slot after the run's last, and here that has to be this one.
    settings: { ...workerRun.scope.settings, slots: slot },
    shown: onWorker,
    reports: sharedReports(workerRun.scope.reports, remote, run),
    emit(event) {
      if (event.type === 'gate-ended' && event.result.log)
        reporter?.emit({ ...event, result: { ...event.result, log: onWorker(event.result.log) } });
      else reporter?.emit('log' in event && event.log ? { ...event, log: onWorker(event.log) } : event);
    },
  };
  // A task that failed here may have left a story open.
  fs.rmSync(slotDir(project.stateDir, String(slot + 1)), { recursive: true, force: true });
  const services = await createServices({
    project,
    scope,
    options: brief.options,
    planStore: store,
    runBranch: store,
    branch,
    userPrompt: () => ({ current: store.shared.latest?.prompt ?? brief.prompt, approved: brief.prompt }),
    show: (event) => reporter?.show(event),
  });
  return {
    slot,
    services,
    store,
    remote,
    assign(next, nextReporter) {
      reporter = nextReporter;
      store.assignment = assignmentFor(next);
    },
  };
}

/** A report may become the baseline for a story on any other worker. */
function sharedReports(local: Reports, remote: Remote, run: string): Reports {
  const shared = new Set<string>();
  return {
    async save(report) {
      const key = await local.save(report);
      if (!shared.has(key)) await remote.store(reportRef(run, key), report);
      shared.add(key);
      return key;
    },
    load: async (key) => (await local.load(key)) ?? remote.load<TestReport>(reportRef(run, key)),
  };
}
