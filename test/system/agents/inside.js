// The first process in a box's namespaces. It brings the model to loopback, then runs the command.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import os from 'node:os';
import { pipeline } from 'node:stream';
import { MODEL_PORT } from './settings.js';

const { command, cwd, env, user, socket, mounts } = JSON.parse(process.argv[2]);
if (process.pid !== 1) throw new Error('This runs only inside the namespaces that box.js makes.');

execFileSync('ip', ['link', 'set', 'lo', 'up']);
// The checkout and Node may lie under a home folder that the box's user cannot enter.
for (const [from, to] of mounts) execFileSync('mount', ['--rbind', from, to]);

const relay = net.createServer((client) => pipeline(client, net.connect(socket), client, () => {}));
await once(relay.listen(MODEL_PORT, '127.0.0.1'), 'listening');

const child = spawn(command[0], command.slice(1), { cwd, env, stdio: 'inherit', ...user });
const [code, signal] = await once(child, 'exit');
process.exit(code ?? 128 + os.constants.signals[signal]);
