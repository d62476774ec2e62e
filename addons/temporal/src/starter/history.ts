// Reads the journal out of one execution's history, as that grows. It takes no worker.
import { type Client, defaultPayloadConverter } from '@temporalio/client';
import { soon } from '../connection.ts';
import { JOURNAL_MEMO, type Page } from '../protocol.ts';

export class HistoryReader {
  readonly execution: { workflowId: string; runId: string };
  /** Those that have been read, and not yet dropped. */
  pages: Page[] = [];
  /** How many workflow tasks workers have seen through. */
  tasksDone = 0;
  readonly #client: Client;
  #length = 0;
  #token?: Uint8Array;

  constructor(client: Client, execution: HistoryReader['execution']) {
    this.#client = client;
    this.execution = execution;
  }

  /** The history must have `length` events already, or the server would wait for them. */
  async readUpTo(length: number): Promise<void> {
    const client = this.#client;
    const request = { namespace: client.options.namespace, execution: this.execution, waitNewEvent: true };
    while (this.#length < length) {
      const { history, nextPageToken } = await soon(client, () =>
        client.workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken: this.#token }),
      );
      for (const event of history?.events ?? []) {
        const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[JOURNAL_MEMO];
        if (memo) this.pages.push(defaultPayloadConverter.fromPayload(memo));
        if (event.workflowTaskCompletedEventAttributes) this.tasksDone += 1;
        this.#length = Number(event.eventId);
      }
      if (nextPageToken.length === 0) return;
      this.#token = nextPageToken;
    }
  }
}
