import os from 'node:os';
import path from 'node:path';
import type { Quota } from '../../core/agent.ts';
import { type Engine, option, unlessGiven } from '../engine.ts';
import type { ErrorReport } from '../failures.ts';
import { type Json, number, object, objectIn, objects, parseObject, string, sum } from '../json.ts';
import { readBlocks, readResult, tokensOf } from '../message-stream.ts';
import type { Transcript } from '../transcript.ts';

const KINDS = new Map<unknown, ErrorReport['kind']>([
  ['rate_limit', 'limit'],
  ['authentication_failed', 'login'],
  ['billing_error', 'credit'],
  ['server_error', 'outage'],
]);

const CLOUDS = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];
const ANTHROPIC = /^https:\/\/api\.anthropic\.com(\/|$)/;
/** A proxy on this machine most likely passes the key on to Anthropic. */
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1)([:/]|$)/;

const ROOT_REMEDY =
  'Run Ralph as an ordinary user (in a container, `docker run --user`), or name the tools that Claude Code may use, ' +
  'in the config: engines: { claude: { args: [--permission-mode, acceptEdits, --allowedTools, Bash] } }';

export const claude: Engine = {
  name: 'claude',
  executable: 'claude',
  installHint: 'Install Claude Code: npm install -g @anthropic-ai/claude-code',
  loginHint: 'Log in with `claude auth login`, or set ANTHROPIC_API_KEY.',
  reportsCost: true,
  stateDirs: ['.claude', '.claude.json', '.cache/claude-cli-nodejs', '.local/state/claude'],
  readsAgentsFile: (hasFile) => !hasFile('CLAUDE.md') && !hasFile('.claude/CLAUDE.md'),
  loginCheck: {
    args: ['auth', 'status'],
    read({ stdout }) {
      const loggedIn = parseObject(stdout)?.loggedIn;
      return typeof loggedIn === 'boolean' ? loggedIn : undefined;
    },
  },
  subscription: {
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    isStored({ CLAUDE_CODE_OAUTH_TOKEN, CLAUDE_CONFIG_DIR, HOME = os.homedir() }) {
      const file = path.join(CLAUDE_CONFIG_DIR || path.join(HOME, '.claude'), '.credentials.json');
      return Boolean(CLAUDE_CODE_OAUTH_TOKEN || objectIn(file).claudeAiOauth);
    },
    status: { args: ['auth', 'status'], read: (stdout) => parseObject(stdout)?.authMethod === 'claude.ai' },
    otherProvider(env) {
      const cloud = CLOUDS.find((name) => /^(1|true|yes|on)$/i.test(env[name] ?? ''));
      const { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_API_KEY: key } = env;
      const isGateway = url && !ANTHROPIC.test(url) && (token || (key && !LOOPBACK.test(url)));
      return cloud ?? (isGateway ? 'ANTHROPIC_BASE_URL' : undefined);
    },
  },

  args: ({ model, resume, extra }) => [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...unlessGiven(extra, ['--permission-mode'], ['--dangerously-skip-permissions']),
    ...option('--model', model),
    ...option('--resume', resume),
    ...extra,
  ],

  listen(transcript) {
    let kind: ErrorReport['kind'];
    let resetsAt: number | undefined;
    return {
      event(event) {
        transcript.identify(event.session_id);
        if (event.type === 'rate_limit_event') {
          const info = object(event.rate_limit_info);
          transcript.quota = quotaOf(info, transcript.quota);
          resetsAt = info.status === 'rejected' && !info.isUsingOverage ? epochMs(info.resetsAt) : undefined;
        } else if (event.type === 'system' && event.subtype === 'api_retry') {
          transcript.retry({ ...retryOf(event), resetsAt }, number(event.retry_delay_ms));
        } else if (event.type === 'assistant' && (event.error || object(event.message).model === '<synthetic>')) {
          // Claude Code puts its own errors in the assistant's mouth.
          if (event.parent_tool_use_id) return;
          kind = KINDS.get(event.error);
          transcript.fail({ kind, resetsAt, message: string(objects(object(event.message).content)[0]?.text) });
        } else if (event.type === 'result') {
          spend(transcript, event);
          readResult(transcript, event, { kind, resetsAt, status: number(event.api_error_status) });
          kind = undefined;
        } else {
          readBlocks(transcript, event);
        }
      },
      stderrLine(line) {
        if (line.includes('cannot be used with root')) {
          transcript.fail({ kind: 'refused', message: line, remedy: ROOT_REMEDY });
        }
      },
    };
  },
};

function epochMs(seconds: unknown): number | undefined {
  const known = number(seconds);
  return known ? known * 1000 : undefined;
}

function retryOf(event: Json): ErrorReport {
  const status = number(event.error_status);
  const cause = status ? `API Error: ${status} ${string(event.error)}` : 'API Error: no answer';
  return {
    status,
    kind: status ? KINDS.get(event.error) : 'outage',
    message: `${cause} (retry ${number(event.attempt) ?? 1} of ${number(event.max_retries) ?? 'several'})`,
  };
}

/** `total_cost_usd` runs over the whole conversation, resumed or not, so it serves only where nothing else is given. */
function spend(transcript: Transcript, result: Json): void {
  const recent = result.model_usage_since_last_result;
  const total = number(result.total_cost_usd);
  const costUsd = recent
    ? sum(0, ...Object.values(object(recent)).map((model) => object(model).costUSD))
    : total && Math.max(0, total - (transcript.usage.costUsd ?? 0));
  transcript.spend({ ...tokensOf(result.usage), costUsd });
}

/** An event may name only some of the windows. The others stay as they were. */
function quotaOf(info: Json, earlier: Quota | undefined): Quota {
  const windows = new Map(earlier?.windows.map((window) => [window.name, window]));
  const reported = { [string(info.rateLimitType)]: info, ...object(info.unifiedWindows) };
  for (const [name, value] of Object.entries(reported)) {
    const window = object(value);
    const used = window.status === 'rejected' ? 1 : number(window.utilization);
    if (name && used !== undefined) {
      windows.set(name, { name, used: Math.min(1, used), resetsAt: epochMs(window.resetsAt) });
    }
  }
  return { windows: [...windows.values()], overage: info.isUsingOverage === true };
}
