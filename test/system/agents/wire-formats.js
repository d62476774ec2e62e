// The four model APIs that the CLIs speak: how to read a request, and how to stream one reply.
// A reply is { id, model, text?, call?: { name, args } }, and always costs 1200 tokens in (200 cached) and 50 out.

/** Text comes in two pieces, cut inside a closing promise, as a real model's may. */
const pieces = (text) => (text ? [text.slice(0, -12), text.slice(-12)].filter(Boolean) : []);

const anthropic = {
  url: /\/messages(\?|$)/,
  toolResults: (body) => body.messages.flatMap((m) => m.content).filter((part) => part.type === 'tool_result'),
  events({ id, model, text, call }) {
    const blocks = [
      text && [{ type: 'text', text: '' }, pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))],
      call && [
        { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} },
        [{ type: 'input_json_delta', partial_json: JSON.stringify(call.args) }],
      ],
    ].filter(Boolean);
    const usage = {
      input_tokens: 1000,
      cache_read_input_tokens: 200,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      ...blocks.flatMap(([start, deltas], index) => [
        { type: 'content_block_start', index, content_block: start },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 50 } },
      { type: 'message_stop' },
    ];
  },
};

const responses = {
  url: /\/responses(\?|$)/,
  toolResults: (body) => body.input.filter((item) => item.type?.endsWith('_call_output')),
  events({ id, model, text, call }) {
    const output = [
      text && { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] },
      call && { type: 'function_call', call_id: `call_${id}`, name: call.name, arguments: JSON.stringify(call.args) },
    ].filter(Boolean);
    const response = { id: `resp_${id}`, object: 'response', model };
    const usage = {
      input_tokens: 1200,
      input_tokens_details: { cached_tokens: 200 },
      output_tokens: 50,
      total_tokens: 1250,
    };
    return [
      { type: 'response.created', response },
      ...output.map((item, index) => ({ type: 'response.output_item.done', output_index: index, item })),
      { type: 'response.completed', response: { ...response, status: 'completed', output, usage } },
    ];
  },
};

const chat = {
  url: /\/chat\/completions/,
  toolResults: (body) => body.messages.filter((message) => message.role === 'tool'),
  events({ id, model, text, call }) {
    const chunk = (delta, reason = null) => ({
      id,
      model,
      object: 'chat.completion.chunk',
      created: 0,
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    const invocation = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const usage = { prompt_tokens: 1200, completion_tokens: 50, total_tokens: 1250 };
    return [
      chunk({ role: 'assistant' }),
      ...pieces(text).map((content) => chunk({ content })),
      ...(call
        ? [chunk({ tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: invocation }] })]
        : []),
      { ...chunk({}, call ? 'tool_calls' : 'stop'), usage },
      '[DONE]',
    ];
  },
};

const gemini = {
  url: /generateContent/i,
  toolResults: (body) => body.contents.flatMap((content) => content.parts).filter((part) => part.functionResponse),
  events({ text, call }) {
    const parts = [...pieces(text).map((piece) => ({ text: piece })), ...(call ? [{ functionCall: call }] : [])];
    return parts.map((part) => ({
      candidates: [
        { content: { role: 'model', parts: [part] }, ...(part === parts.at(-1) && { finishReason: 'STOP' }) },
      ],
      usageMetadata: {
        promptTokenCount: 1200,
        cachedContentTokenCount: 200,
        candidatesTokenCount: 50,
        totalTokenCount: 1250,
      },
    }));
  },
};

export const formatFor = (url) => [anthropic, responses, chat, gemini].find((format) => format.url.test(url));

/** The tools that a request offers, with the names of their arguments. */
export function toolsOf(body) {
  const inline = Array.isArray(body.input) ? body.input.flatMap((item) => item.tools ?? []) : [];
  return [...(body.tools ?? []), ...inline]
    .flatMap((entry) => entry.functionDeclarations ?? entry.tools ?? [entry.function ?? entry])
    .map(({ name, input_schema, parameters, parametersJsonSchema }) => ({
      name,
      takes: Object.keys((input_schema ?? parameters ?? parametersJsonSchema)?.properties ?? {}),
    }));
}
