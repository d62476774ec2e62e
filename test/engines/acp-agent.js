// A scripted Agent Client Protocol agent. Its argument maps each method to the messages that answer it:
// { result }, { error }, { update }, { ask } (a request of its own, whose answer it waits for) or { exit }.
// A list of such lists answers the first call, the second and so on.
// All that it receives is appended to the file `received`.
import fs from 'node:fs';
import readline from 'node:readline';

const script = JSON.parse(process.argv[2]);
const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const send = (message) => fs.writeSync(1, `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

async function receive() {
  const { value } = await lines.next();
  if (value === undefined) return undefined;
  fs.appendFileSync('received', `${value}\n`);
  return JSON.parse(value);
}

// Like some real agents, it greets on stdout, and stays when stdin closes.
fs.writeSync(1, 'Starting up\n');
setInterval(() => {}, 1000);

for (let request = await receive(); request; request = await receive()) {
  const all = script[request.method] ?? [{ error: { code: -32601, message: 'Method not found' } }];
  const steps = Array.isArray(all[0]) ? all.shift() : all;
  for (const { update, ask, exit, ...answer } of steps) {
    if (update) send({ method: 'session/update', params: { sessionId: 's1', update } });
    else if (ask) {
      send({ id: 'ask', ...ask });
      await receive();
    } else if (exit) {
      fs.writeSync(2, exit);
      process.exit(1);
    } else send({ id: request.id, ...answer });
  }
}
