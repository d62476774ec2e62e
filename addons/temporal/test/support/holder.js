// A worker that runs workflows and no activities, so that a test knows who has the run in memory.
import { NativeConnection, Worker } from '@temporalio/worker';

const [address, taskQueue, codePath, patience] = process.argv.slice(2);
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowBundle: { codePath },
  stickyQueueScheduleToStartTimeout: patience,
});
await worker.run();
