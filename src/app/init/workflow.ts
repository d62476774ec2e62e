// A workflow that has the forge run `ralph prove` and `ralph audit` on each pull request.
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { fromTop, gitOf, type Project } from '../../config/project.ts';
import type { Config } from '../../core/config.ts';
import { usageError } from '../../core/errors.ts';
import { isGitHub } from '../../forges/github.ts';
import { detectSetup } from '../../gates/index.ts';
import { addressOfRemote, chooseRemote } from '../forge/connect.ts';

const INSTALL = `: "\${RALPH_PACKAGE:?Set the repository variable RALPH_PACKAGE to a git URL or a tarball of Ralph}"
npm install --global "$RALPH_PACKAGE"
`;
const expression = (inner: string) => `\${{ ${inner} }}`;

/** Gitea and Forgejo read GitHub's folder too, but only while they have none of their own. */
async function folderFor(project: Project, top: string, config: Config): Promise<string> {
  const git = gitOf(project);
  const remote = git && (await chooseRemote(git, undefined).catch(() => undefined));
  const address = git && remote ? await addressOfRemote(git, remote, 'push') : undefined;
  const isOnGitHub = config.forge ? config.forge === 'github' : !address || (await isGitHub(address.hostname));
  const folders = ['.forgejo', '.gitea', '.github'].map((name) => `${name}/workflows`);
  return isOnGitHub
    ? '.github/workflows'
    : (folders.find((one) => fs.existsSync(path.join(top, one))) ?? '.gitea/workflows');
}

/** `file` is a path from the project's root. */
export async function workflowOf(project: Project, config: Config): Promise<{ file: string; text: string }> {
  const top = project.repo?.top;
  if (!top) throw usageError('--workflow needs a git repository.', 'Run `git init`, or leave it out.');
  const folder = fromTop(project, '.') || undefined;
  const setup = config.setup ?? detectSetup(project.root)?.command;
  const head = expression('github.event.pull_request.head.sha');
  const steps = [
    { uses: 'actions/checkout@v4', with: { ref: head, 'fetch-depth': 0, 'persist-credentials': false } },
    { uses: 'actions/setup-node@v4', with: { 'node-version': 22 } },
    { name: 'Install Ralph', env: { RALPH_PACKAGE: expression('vars.RALPH_PACKAGE') }, run: INSTALL },
    ...(setup ? [{ name: 'Install the dependencies', run: setup }] : []),
    { name: 'Test the tests', run: 'ralph prove "$RANGE"' },
    { name: "Run the gates on each story's commit", if: expression('!cancelled()'), run: 'ralph audit "$RANGE"' },
  ];
  const job = {
    'runs-on': 'ubuntu-latest',
    env: { RANGE: `origin/${expression('github.base_ref')}..HEAD` },
    defaults: folder && { run: { 'working-directory': folder } },
    steps,
  };
  const workflow = { name: 'Ralph', on: 'pull_request', permissions: { contents: 'read' }, jobs: { proof: job } };
  const file = path.join(top, await folderFor(project, top, config), 'ralph.yml');
  const note = '# Add a step for anything else that your gates need, such as another language.\n';
  return { file: path.relative(project.root, file), text: note + stringify(workflow, { lineWidth: 0 }) };
}
