import type { Fault, Reply, Request } from '../api.ts';

/** The server's own words for a failure, or ours where it said nothing. */
export class Refusal extends Error {
  readonly next: string;
  readonly status: number;

  constructor({ message, next }: Fault, status = 0) {
    super(message);
    this.next = next;
    this.status = status;
  }
}

const UNREACHABLE = { message: 'Ralph did not answer.', next: 'Check the connection, and that `ralph serve` runs.' };

export const faultOf = (error: unknown): Refusal => (error instanceof Refusal ? error : new Refusal(UNREACHABLE));

export const apiUrl = (resource: string, query: Record<string, string> = {}): string =>
  `/api/${resource}?${new URLSearchParams(query)}`;

export async function call<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init);
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.error ?? UNREACHABLE, response.status);
  return body;
}

export const send = (project: string, request: Request): Promise<Reply> =>
  call(apiUrl('requests', { project }), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(request),
  });
