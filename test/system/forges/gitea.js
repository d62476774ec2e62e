// A real Gitea on loopback, under a sub-path, with SQLite.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempDir, writeFile } from '../../support/basics.js';

const PASSWORD = 'only-for-this-test';

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `olga` owns the repositories, `will` may write to them, and `sam` is a stranger. */
export async function startGitea() {
  const [dir, port] = [tempDir(), await freePort()];
  const site = `http://127.0.0.1:${port}/git`;
  writeFile(
    path.join(dir, 'custom/conf/app.ini'),
    `RUN_USER = ${os.userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${site}/
USE_SUB_URL_PATH = true
LOCAL_ROOT_URL = ${site}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
DISABLE_GIT_HOOKS = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
`,
  );
  const env = { PATH: process.env.PATH, HOME: dir, USER: os.userInfo().username };
  const command = (...args) => execFileSync('gitea', ['-w', dir, ...args], { env, encoding: 'utf8', stdio: 'pipe' });
  const tokenIn = (output) => /\b[\da-f]{40}\b/.exec(output)[0];
  command('migrate');
  const tokens = {};
  for (const name of ['olga', 'will', 'sam']) {
    const who = ['--username', name, '--password', PASSWORD, '--email', `${name}@example.test`];
    tokens[name] = tokenIn(
      command('admin', 'user', 'create', ...who, '--must-change-password=false', '--access-token'),
    );
  }

  let server;
  async function start() {
    server = spawn('gitea', ['-w', dir, 'web'], { env, stdio: 'ignore' });
    while (
      !(await fetch(`${site}/api/v1/version`).then(
        ({ ok }) => ok,
        () => false,
      ))
    ) {
      if (server.exitCode !== null) throw new Error('Gitea did not start.');
      await sleep(50);
    }
  }
  const stop = () => server.kill('SIGKILL') && once(server, 'exit');
  await start();

  async function api(user, method, route, body) {
    const headers = { Authorization: `token ${tokens[user]}`, 'Content-Type': 'application/json' };
    const response = await fetch(`${site}/api/v1/${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  /** Sends a form of the pages, for what the API cannot do. */
  async function submit(user, route, fields) {
    const cookies = {};
    async function visit(page, form) {
      const cookie = Object.entries(cookies).map((pair) => pair.join('='));
      const body = form && new URLSearchParams({ _csrf: decodeURIComponent(cookies._csrf), ...form });
      const request = { method: form ? 'POST' : 'GET', headers: { cookie: cookie.join('; ') }, redirect: 'manual' };
      const { status, headers } = await fetch(`${site}/${page}`, { ...request, body });
      if (status >= 400) throw new Error(`${page}: ${status}`);
      Object.assign(cookies, Object.fromEntries(headers.getSetCookie().map((one) => one.split(/[=;]/))));
    }
    await visit('user/login');
    await visit('user/login', { user_name: user, password: PASSWORD });
    await visit('');
    await visit(route, fields);
  }

  return {
    site,
    submit,
    tokens,
    api,
    start,
    stop,
    urlOf: (repo, user) => `${user ? site.replace('//', `//${user}:${PASSWORD}@`) : site}/${repo}.git`,
    token: (user, scopes) =>
      tokenIn(command('admin', 'user', 'generate-access-token', '-u', user, '-t', scopes, '--scopes', scopes)),
    async remove() {
      await stop();
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
