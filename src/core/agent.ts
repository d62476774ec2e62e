export type Role = 'implement' | 'review' | 'plan';

export interface EngineChoice {
  name: string;
  model?: string;
}

export const engineLabel = ({ name, model }: EngineChoice): string => (model ? `${name}:${model}` : name);

export function parseEngineChoice(label: string): EngineChoice {
  const [name = '', ...model] = label.split(':');
  return model.length > 0 ? { name, model: model.join(':') } : { name };
}

/** What an agent is doing, the same for every engine. Texts are cut to a size fit for display. */
export type Activity =
  | { kind: 'text'; text: string }
  | { kind: 'tool'; id: string; name: string; target: string }
  | { kind: 'tool-result'; id: string; ok: boolean }
  | { kind: 'retry'; text: string };

/** What one call used. A figure that the engine does not report is absent, not 0. */
export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** The subscription's windows. `used` runs from 0 to 1; times are epoch milliseconds. */
export interface Quota {
  windows: { name: string; used: number; resetsAt?: number }[];
  overage: boolean;
}

export interface EngineFailure {
  /**
   * `refused` is a CLI that will not run as it was started, such as Claude Code as root. `declined` is a model that
   * will not finish its answer to this prompt. `unknown` is an error that the engine reported in words that are new.
   */
  kind: 'limit' | 'outage' | 'login' | 'credit' | 'missing' | 'refused' | 'too-long' | 'declined' | 'unknown' | 'crash';
  /** The engine's own words. */
  message: string;
  remedy?: string;
  /** Epoch milliseconds. */
  resetsAt?: number;
  /** An unknown error came when the model was at work, so the story may have caused it. */
  midway?: boolean;
}

export interface AgentCall {
  engine: EngineChoice;
  prompt: string;
  cwd: string;
  /** Added to the environment. */
  env: Record<string, string>;
  /** A conversation to continue. */
  resume?: string;
  timeoutMs: number;
  idleTimeoutMs: number;
  /** Receives the raw output, up to a cap. */
  logFile?: string;
  /** An agent whose final message satisfies this has finished: if it lingers, it is ended. Default: any message. */
  isConclusive?: (finalMessage: string) => boolean;
  onActivity?: (activity: Activity) => void;
  signal?: AbortSignal;
}

export interface AgentResult {
  /** An agent that gave its final message has `finished`, however its process ended. */
  end: 'finished' | 'failed' | 'timeout' | 'idle' | 'aborted';
  /** The final message of each end event, oldest first. An agent with a background task gives several. */
  finalMessages: string[];
  /** Present when `end` is `failed`. */
  failure?: EngineFailure;
  /** Whether the model said or did anything. */
  responded: boolean;
  conversation?: string;
  usage: Usage;
  quota?: Quota;
}
