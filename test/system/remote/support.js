import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { which } from '../../../src/sys/which.ts';
import { writeScript } from '../../remote/support.js';
import { RALPH } from '../../support/basics.js';
import { resultOf, startRalph } from '../../support/ralph.js';
import { scratchDir } from '../../sys/support.js';

/** A tmux server of the test's own. `variables` lead any tmux client to it. */
export function privateTmux(env = {}) {
  const variables = { TMUX_TMPDIR: scratchDir() };
  const options = { env: { PATH: process.env.PATH, HOME: variables.TMUX_TMPDIR, ...env, ...variables } };
  const tmux = (...args) => spawnSync('tmux', args, { ...options, encoding: 'utf8' }).stdout.trim();
  onTestFinished(() => tmux('kill-server'));
  const sessions = () => tmux('list-sessions', '-F', '#S').split('\n').filter(Boolean);
  return Object.assign(tmux, { variables, sessions });
}

/**
 * A desktop with one user, reached as `desktop` through a real sshd on loopback. It starts one sshd for each connection,
 * each with a list of users of its own, so the machine's accounts are left alone. `drop()` cuts every connection.
 */
export async function startDesktop({ shell = 'bash', variables = {} } = {}) {
  if (process.getuid() !== 0) throw new Error('The ssh tests start an sshd: run them as root.');
  const dir = scratchDir();
  const file = (name, text) => {
    fs.writeFileSync(path.join(dir, name), text);
    return path.join(dir, name);
  };
  const home = path.join(dir, 'home');
  fs.mkdirSync(home);
  for (const key of ['host-key', 'key'])
    execFileSync('ssh-keygen', ['-qN', '', '-t', 'ed25519', '-f', key], { cwd: dir });
  const users = file('passwd', `dev:*:0:0::${home}:${which(shell)}\nsshd:*:65534:65534::/run/sshd:/bin/false\n`);
  const assignments = Object.entries({ PATH: '/usr/bin:/bin', ...variables }).map(
    ([name, value]) => `"${name}=${value}"`,
  );
  const config = file(
    'sshd_config',
    `HostKey ${dir}/host-key
    AuthorizedKeysFile ${dir}/key.pub
    AuthenticationMethods publickey
    KexAlgorithms curve25519-sha256
    StrictModes no
    SetEnv ${assignments.join(' ')}`,
  );
  const serve = `mount --bind ${users} /etc/passwd && mount -t tmpfs none /run && mkdir /run/sshd &&
    mount -t tmpfs none /var/log && mount -t tmpfs none /etc/profile.d && exec /usr/sbin/sshd -i -f ${config}`;

  const connections = [];
  const server = net.createServer((socket) => {
    const sshd = spawn('unshare', ['--mount', 'sh', '-c', serve], { stdio: ['pipe', 'pipe', 'ignore'] });
    for (const stream of [socket, sshd.stdin]) stream.on('error', () => {});
    socket.on('close', () => sshd.stdin.end()).pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
    connections.push(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const drop = () => {
    for (const socket of connections.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    drop();
    server.close();
  });

  const clientConfig = file(
    'ssh_config',
    `HostName 127.0.0.1
    Port ${server.address().port}
    User dev
    IdentityFile ${dir}/key
    IdentityAgent none
    UserKnownHostsFile ${file('known_hosts', `desktop ${fs.readFileSync(`${dir}/host-key.pub`)}`)}
    HostKeyAlias desktop
    BatchMode yes
    RemoteCommand echo this is for interactive logins`,
  );
  const phone = path.join(dir, 'phone');
  writeScript(`${phone}/bin/ssh`, `exec ${which('ssh')} -F ${clientConfig} "$@"`);
  const env = { PATH: `${phone}/bin:/usr/bin:/bin`, HOME: phone };

  return {
    dir,
    home,
    phone,
    env,
    drop,
    connections,
    /** Puts `ralph` and `node` where only the start-up file `rc` leads to them. */
    install(rc, ralph = `exec node ${RALPH} "$@"`) {
      writeScript(`${home}/tools/ralph`, ralph);
      fs.symlinkSync(process.execPath, `${home}/tools/node`);
      const add = shell === 'fish' ? 'status is-login; and set -x PATH ~/tools $PATH' : 'export PATH=~/tools:$PATH';
      fs.mkdirSync(path.dirname(path.join(home, rc)), { recursive: true });
      fs.appendFileSync(path.join(home, rc), `${add}\n`);
    },
    /** Runs Ralph on the phone. */
    ralph(args, { input = '' } = {}) {
      const started = startRalph(args, { cwd: phone, env, input });
      onTestFinished(() => started.child.kill());
      return resultOf(started);
    },
  };
}
