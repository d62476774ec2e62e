import type { Fault, Reply, Request } from '../api.ts';

/** The server's own words for a failure, or ours where it said nothing. Then `status` is 0. */
export class Refusal extends Error {
  readonly next: string;
  readonly status: number;

  constructor({ message, next }: Fault, status = 0) {
    super(message);
    this.next = next;
    this.status = status;
  }
}

const LIMIT_MS = 10_000;
/** The reply comes once an agent is at work. */
const START_LIMIT_MS = 30_000;

const UNREACHABLE = { message: 'Ralph did not answer.', next: 'Check the connection, and that `ralph serve` runs.' };
const UNCONFIRMED = {
  message: 'Ralph did not answer, so this may or may not have arrived.',
  next: 'It is safe to send it again.',
};

/** It grows with each failure in a row, or a slow link would never get through. */
export const timeLimit = (failures: number): number => LIMIT_MS * 2 ** Math.min(failures, 2);

export const faultOf = (error: unknown): Refusal => (error instanceof Refusal ? error : new Refusal(UNREACHABLE));

export const apiUrl = (resource: string, query: Record<string, string> = {}): string =>
  `/api/${resource}?${new URLSearchParams(query)}`;

/** The limit covers the body too. */
export async function call<T>(url: string, limitMs: number, { signal, ...init }: RequestInit = {}): Promise<T> {
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, limitMs);
  signal?.addEventListener('abort', abort);
  try {
    const response = await fetch(url, { ...init, signal: request.signal });
    const body = await response.json();
    if (response.ok) return body;
    // A proxy's own error says nothing of what Ralph did.
    throw body.error?.message ? new Refusal(body.error, response.status) : new Refusal(UNREACHABLE);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newRequestId = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function send(project: string, request: Request): Promise<Reply> {
  const init = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(request) };
  const limit = request.kind === 'start' ? START_LIMIT_MS : LIMIT_MS;
  return call<Reply>(apiUrl('requests', { project }), limit, init).catch((error) => {
    throw faultOf(error).status === 0 ? new Refusal(UNCONFIRMED) : error;
  });
}
