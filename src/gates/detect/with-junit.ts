import type { Gate } from '../../core/gate.ts';
import { slug } from '../../core/text.ts';
import { parseObject } from '../json.ts';
import { REPORTS_FOLDER } from '../reports.ts';
import { folderAt } from './ecosystem.ts';
import { scriptsOf } from './javascript.ts';

/** The command is that program, or a launcher that hands it all further arguments. */
const runs = (program: string) =>
  new RegExp(`(^|/|=\\S* |\\b(npx|bunx|pnpm|yarn|exec|run)( --?[\\w-]+)* | -m )${program}( |$)`);

/** Runners that need no plug-in for it, with the flags that leave their usual output as it is. */
const FLAGS: [runner: RegExp, flags: (file: string) => string][] = [
  [runs('vitest'), (file) => `--reporter=default --reporter=junit --outputFile.junit=${file}`],
  [runs('pytest'), (file) => `--junitxml=${file}`],
  [/^deno test( |$)/, (file) => `--junit-path=${file}`],
  [/^bun test( |$)/, (file) => `--reporter=junit --reporter-outfile=${file}`],
];

/** These write their reports unasked. */
const FOLDERS: [runner: RegExp, folder: string][] = [
  [/^(mvn|\.\/mvnw) (?!.*skipTests).*\b(test|verify)\b/, '**/target/surefire-reports/TEST-*.xml'],
  [/^(gradle|\.\/gradlew) .*\b(test|check)\b/, '**/build/test-results'],
];

/** Added flags would reach only the last of several commands, or fight with the project's own. */
const TAKES_NO_FLAGS = /[;&|<>#\n`]|\$\(|junit|--reporter|--outputFile| -- /;

/** The gate with a JUnit report, where a flag is enough. Otherwise the gate as it is. */
export function withJunit(gate: Gate, root: string): Gate {
  if (gate.junit || TAKES_NO_FLAGS.test(gate.command)) return gate;
  const folder = FOLDERS.find(([runner]) => runner.test(gate.command))?.[1];
  if (folder) return { ...gate, junit: folder };

  const [, manager, name = ''] = /^(npm|pnpm|yarn|bun(?= run)) (?:run )?([\w:-]+)$/.exec(gate.command) ?? [];
  const script = manager && scriptsOf(parseObject(folderAt(root).read('package.json'))).get(name);
  const command = script || gate.command;
  const flags = FLAGS.find(([runner]) => runner.test(command))?.[1];
  if (!flags || TAKES_NO_FLAGS.test(command)) return gate;
  const junit = `${REPORTS_FOLDER}/${slug(gate.name) || 'gate'}.xml`;
  return { ...gate, command: `${gate.command}${manager === 'npm' ? ' --' : ''} ${flags(junit)}`, junit };
}
