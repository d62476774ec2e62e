// What a button asks of the user, and then of the server.
import type { Request } from '../api.ts';
import type { IconName } from './icons.tsx';

type Values = Record<string, string | undefined>;

export interface Choice {
  label: string;
  danger?: boolean;
  request(values: Values): Request;
}

export interface Form {
  title: string;
  /** What it is about, in the words of the user or an agent. */
  quote?: string;
  help: string;
  flags?: string[];
  /** The kept edit whose changes it shows. */
  edit?: string;
  fields?: { name: string; label: string; rows?: number; optional?: boolean }[];
  /** The first is the usual one, and the safest. */
  choices: Choice[];
}

export type Action = { label: string; icon: IconName; primary?: boolean } & ({ request: Request } | Form);

export const linesOf = (text = ''): string[] => text.split('\n').filter((line) => line.trim() !== '');
