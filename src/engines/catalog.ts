import { usageError } from '../core/errors.ts';
import { acp } from './agents/acp.ts';
import { amp } from './agents/amp.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { command } from './agents/command.ts';
import { copilot } from './agents/copilot.ts';
import { cursor } from './agents/cursor.ts';
import { gemini } from './agents/gemini.ts';
import { kiro } from './agents/kiro.ts';
import { opencode } from './agents/opencode.ts';
import { pi } from './agents/pi.ts';
import type { Engine } from './engine.ts';

/** In the order in which they are tried when none is named. */
const ALL = [claude, amp, opencode, kiro, codex, gemini, copilot, pi, cursor, acp, command];

export const engines: Readonly<Record<string, Engine>> = Object.fromEntries(ALL.map((engine) => [engine.name, engine]));

export const engineNames: readonly string[] = ALL.map((engine) => engine.name);

export function engineNamed(name: string): Engine {
  const engine = ALL.find((each) => each.name === name);
  if (engine) return engine;
  throw usageError(
    `There is no engine named "${name}".`,
    `Choose one of ${engineNames.join(', ')}, or give any other agent with --engine-command.`,
  );
}
