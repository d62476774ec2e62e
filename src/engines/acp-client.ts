import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AgentCapabilities,
  type ClientContext,
  client,
  methods,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from '@agentclientprotocol/sdk';
import type { AgentCall, Usage } from '../core/agent.ts';
import { unattendedLogins } from './acp-login.ts';
import { errorInText } from './error-text.ts';
import type { ErrorReport } from './failures.ts';
import { number, object, string, sum } from './json.ts';
import type { Transcript } from './transcript.ts';

interface Conversation {
  call: AgentCall;
  transcript: Transcript;
  /** The agent's environment. */
  env: Record<string, string | undefined>;
  onPrompt(): void;
}

const AUTH_REQUIRED = -32000;
/** A login that takes longer is waiting for a person. */
const LOGIN_MS = 15_000;
const MOST_CONTINUATIONS = 3;
const CONTINUE = 'Your answer was cut off at a limit. Go on from where you stopped.';
const { session } = methods.agent;

/** Takes an agent through one prompt. Ralph offers it no files and no terminal: it uses its own tools. */
export async function converse(stream: Stream, conversation: Conversation): Promise<void> {
  const connection = client({ name: 'ralph' })
    .onRequest(methods.client.session.requestPermission, ({ params }) => allow(params))
    .connect(stream);
  try {
    await takeTurn(connection.agent, conversation);
  } catch (error) {
    if (error instanceof RequestError) conversation.transcript.fail(reportOf(error));
    // Where the process is gone, its exit and its stderr say more than "connection closed".
    else if (!connection.signal.aborted) throw error;
  } finally {
    connection.close();
  }
}

async function takeTurn(agent: ClientContext, { call, transcript, env, onPrompt }: Conversation): Promise<void> {
  const { protocolVersion, agentCapabilities, authMethods } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const message = `The agent speaks version ${protocolVersion} of the protocol, and Ralph version ${PROTOCOL_VERSION}.`;
    return transcript.fail({ kind: 'refused', message });
  }
  const logins = unattendedLogins(authMethods ?? [], env);
  const opened = await loggedIn(agent, logins, () => open(agent, call, agentCapabilities));
  const { sessionId } = opened;
  transcript.identify(sessionId);
  const refusal = call.engine.model && (await chooseModel(agent, opened, call.engine.model));
  if (refusal) return transcript.fail(refusal);

  onPrompt();
  for (let turn = 0; turn <= MOST_CONTINUATIONS; turn++) {
    const prompt = [{ type: 'text' as const, text: turn === 0 ? call.prompt : CONTINUE }];
    const response = await loggedIn<PromptResponse>(agent, logins, () =>
      agent.request(session.prompt, { sessionId, prompt }),
    );
    transcript.spend(tokensOf(response));
    const isCutOff = response.stopReason === 'max_tokens' || response.stopReason === 'max_turn_requests';
    if (!isCutOff || transcript.soundsConclusive) return endTurn(transcript, response.stopReason, call.prompt);
  }
  transcript.fail({ kind: 'declined', message: "The agent's answer was cut off at its limit again and again." });
}

function endTurn(transcript: Transcript, stopReason: string, prompt: string): void {
  const { message, soundsConclusive, hasUsedTools } = transcript;
  // Some agents pass on their provider's error as a message of their own.
  const told = soundsConclusive
    ? undefined
    : errorInText(message, { prompt, hasWorked: hasUsedTools, hasFailed: false });
  if (stopReason === 'cancelled') transcript.fail({ kind: 'crash', message: 'The agent cancelled its turn.' });
  else if (told) transcript.fail(told);
  else if (stopReason === 'refusal') transcript.fail({ kind: 'declined', message: `The model refused. ${message}` });
  else transcript.finish();
}

/** Where the agent answers that it needs a login, uses up `logins` until one serves. */
async function loggedIn<T>(agent: ClientContext, logins: string[], request: () => Promise<T>): Promise<T> {
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof RequestError) || error.code !== AUTH_REQUIRED) throw error;
    for (let methodId = logins.shift(); methodId; methodId = logins.shift()) {
      const login = agent.request(methods.agent.authenticate, { methodId }).then(
        () => true,
        () => false,
      );
      if (await Promise.race([login, sleep(LOGIN_MS, false, { ref: false })])) return loggedIn(agent, logins, request);
    }
    throw error;
  }
}

async function open(agent: ClientContext, call: AgentCall, can: AgentCapabilities = {}): Promise<NewSessionResponse> {
  const place = { cwd: call.cwd, mcpServers: [] };
  const method = can.sessionCapabilities?.resume ? session.resume : can.loadSession && session.load;
  if (!call.resume || !method) return agent.request(session.new, place);
  return { ...(await agent.request(method, { ...place, sessionId: call.resume })), sessionId: call.resume };
}

async function chooseModel(
  agent: ClientContext,
  opened: NewSessionResponse,
  model: string,
): Promise<ErrorReport | undefined> {
  const { sessionId } = opened;
  const configId = opened.configOptions?.find((option) => option.category === 'model')?.id;
  try {
    if (configId) await agent.request(session.setConfigOption, { sessionId, configId, value: model });
    // What agents offered before the protocol had configuration options.
    else await agent.request('session/set_model', { sessionId, modelId: model });
    return undefined;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return {
      kind: 'refused',
      message: `The agent did not accept the model "${model}": ${reportOf(error).message}`,
      remedy: "Leave out --model, and choose the model with the agent's own flag in engines.acp.args.",
    };
  }
}

/** For this once where that is offered: "always" would be remembered beyond the run. */
function allow({ options }: RequestPermissionRequest): RequestPermissionResponse {
  const choice =
    options.find(({ kind }) => kind === 'allow_once') ?? options.find(({ kind }) => kind === 'allow_always');
  return { outcome: choice ? { outcome: 'selected', optionId: choice.optionId } : { outcome: 'cancelled' } };
}

function reportOf({ code, message, data }: RequestError): ErrorReport {
  const details = string(data) || string(object(data).details) || string(object(data).message);
  return {
    message: details && !message.includes(details) ? `${message}: ${details}` : message,
    kind: code === AUTH_REQUIRED ? 'login' : undefined,
    // Gemini passes on the HTTP status as the code.
    status: code >= 400 && code < 600 ? code : undefined,
  };
}

/** Token counts are not yet a stable part of the protocol. These are the two places where agents put them. */
function tokensOf(response: object): Usage {
  const usage = object(object(response).usage);
  const quota = object(object(object(object(response)._meta).quota).token_count);
  return {
    inputTokens: sum(usage.inputTokens, usage.cachedReadTokens, usage.cachedWriteTokens) ?? number(quota.input_tokens),
    outputTokens: number(usage.outputTokens) ?? number(quota.output_tokens),
  };
}
