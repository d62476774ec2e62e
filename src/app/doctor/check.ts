import { messageOf, RalphError } from '../../core/errors.ts';

export interface Check {
  subject: string;
  /** A `problem` stops a run, or every story of it. */
  status: 'ok' | 'warning' | 'problem';
  text: string;
  remedy?: string;
}

export const checksOn = (subject: string) => ({
  ok: (text: string): Check => ({ subject, status: 'ok', text }),
  warning: (text: string, remedy?: string): Check => ({ subject, status: 'warning', text, remedy }),
  problem: (text: string, remedy?: string): Check => ({ subject, status: 'problem', text, remedy }),
  fault: (error: unknown, status: Check['status'] = 'problem'): Check => ({
    subject,
    status,
    text: messageOf(error),
    remedy: error instanceof RalphError ? error.next : undefined,
  }),
});
