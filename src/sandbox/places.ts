// Where tools keep their caches and their credentials.
import os from 'node:os';
import path from 'node:path';
import { which } from '../sys/which.ts';

type Environment = Record<string, string>;

export const homeOf = (env: Environment): string => env.HOME || os.homedir();

/** `~/x` or `$NAME/x` as an absolute path: none where the variable is not set to one. */
function expand(place: string, env: Environment): string[] {
  const home = homeOf(env);
  const variables: Environment = {
    XDG_CACHE_HOME: `${home}/.cache`,
    XDG_CONFIG_HOME: `${home}/.config`,
    XDG_DATA_HOME: `${home}/.local/share`,
    XDG_STATE_HOME: `${home}/.local/state`,
    CARGO_HOME: `${home}/.cargo`,
    GRADLE_USER_HOME: `${home}/.gradle`,
    GOPATH: `${home}/go`,
  };
  const [first = '', ...rest] = place.split('/');
  if (first === '') return [place];
  const base = first === '~' ? home : env[first.slice(1)] || variables[first.slice(1)];
  return base && path.isAbsolute(base) ? [path.join(base, ...rest)] : [];
}

/** Never a tool's whole folder, which also holds its settings and programs that are on PATH. */
const CACHES: Record<string, string[]> = {
  npm: ['~/.npm', '$npm_config_cache', '$NPM_CONFIG_CACHE'],
  pnpm: ['$XDG_DATA_HOME/pnpm/store', '$PNPM_HOME/store'],
  yarn: ['~/.yarn/berry', '$YARN_CACHE_FOLDER'],
  bun: ['~/.bun/install/cache'],
  pip: ['$PIP_CACHE_DIR'],
  uv: ['$UV_CACHE_DIR'],
  cargo: ['$CARGO_HOME/registry', '$CARGO_HOME/git'],
  go: ['$GOPATH/pkg', '$GOMODCACHE', '$GOCACHE'],
  java: [
    '~/.m2/repository',
    ...['caches', 'daemon', 'native', 'wrapper', '.tmp'].map((dir) => `$GRADLE_USER_HOME/${dir}`),
  ],
  dotnet: ['~/.nuget/packages'],
};

/** The caches of the tools that are installed. */
export function caches(env: Environment): string[] {
  const ofTools = Object.entries(CACHES).flatMap(([tool, places]) => (which(tool, env) ? places : []));
  return ['$XDG_CACHE_HOME', ...ofTools].flatMap((place) => expand(place, env));
}

interface Credentials {
  places: string[];
  variables?: RegExp;
}

const CREDENTIALS: Credentials[] = [
  { places: ['~/.ssh'] },
  { places: ['$SSH_AUTH_SOCK'], variables: /^SSH_(AUTH_SOCK|AGENT_PID)$/ },
  { places: ['~/.gnupg', '$GNUPGHOME'], variables: /^GPG_AGENT_INFO$/ },
  {
    places: ['~/.aws', '$AWS_SHARED_CREDENTIALS_FILE', '$AWS_WEB_IDENTITY_TOKEN_FILE'],
    variables: /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|SECURITY_TOKEN|CONTAINER_\w+)$/,
  },
  {
    places: ['~/.config/gcloud', '$CLOUDSDK_CONFIG', '$GOOGLE_APPLICATION_CREDENTIALS'],
    variables: /^(GOOGLE_CREDENTIALS|CLOUDSDK_AUTH_ACCESS_TOKEN)$/,
  },
  { places: ['~/.azure', '$AZURE_CONFIG_DIR'], variables: /^(AZURE|ARM)_CLIENT_SECRET$/ },
  { places: ['~/.kube', '$KUBECONFIG'] },
  { places: ['~/.docker', '~/.oci', '~/.fly', '$XDG_CONFIG_HOME/doctl', '$XDG_CONFIG_HOME/rclone'] },
  {
    places: ['~/.terraform.d/credentials.tfrc.json', '~/.vault-token', '~/.password-store', '$XDG_DATA_HOME/keyrings'],
  },
  { places: ['~/.netrc', '~/.git-credentials', '$XDG_CONFIG_HOME/git/credentials', '$XDG_CACHE_HOME/git/credential'] },
  { places: ['$XDG_CONFIG_HOME/gh', '~/.pypirc', '$CARGO_HOME/credentials.toml', '$XDG_CACHE_HOME/huggingface/token'] },
  {
    places: ['$XDG_CONFIG_HOME/ralph', '$XDG_STATE_HOME/ralph'],
    variables: /^RALPH_.*(TOKEN|SECRET|KEY|PASSWORD|WEBHOOK)/,
  },
  // A read-only mount does not stop a connection, and these services run commands outside for whoever asks.
  { places: ['$XDG_RUNTIME_DIR', `/run/user/${process.getuid?.()}`], variables: /^DBUS_SESSION_BUS_ADDRESS$/ },
  { places: [`$TMUX_TMPDIR/tmux-${process.getuid?.()}`], variables: /^TMUX$/ },
  {
    places: ['/run/docker.sock', '/run/podman', '/run/containerd', '/run/dbus', '/run/systemd/private', '/run/screen'],
  },
];

/** What to keep from the sandbox. A place that is listed in `opened` is let in, together with its variables. */
export function credentials(env: Environment, opened: string[]): { paths: string[]; variables: string[] } {
  const known = CREDENTIALS.map(({ places, variables }) => ({
    paths: places.flatMap((place) => expand(place, env)),
    variables: Object.keys(env).filter((name) => variables?.test(name)),
  }));
  const isOpened = (place: string) => opened.includes(place);
  return {
    paths: known.flatMap(({ paths }) => paths.filter((place) => !isOpened(place))),
    variables: known.flatMap(({ paths, variables }) => (paths.some(isOpened) ? [] : variables)),
  };
}
