// The text of the files that `ralph init` starts a project with.

import { yamlText } from '../../config/add-rule.ts';
import type { Gate } from '../../core/gate.ts';
import { fill } from '../../core/template.ts';
import type { Detected } from '../../gates/index.ts';
import type { AgentOptions } from '../planning/planner.ts';
import { template } from '../prompts.ts';

type Facts = Detected & { name: string; app?: string };

/** Some CLIs read these only while there is no AGENTS.md. */
const OLDER_GUIDES = ['CLAUDE.md', 'AGENT.md', 'GEMINI.md'];

const entry = (key: string, value: string | undefined, indent = '') =>
  value ? [`${indent}${key}: ${yamlText(value)}`] : [];

const gateEntry = ({ name, command, junit }: Gate): string[] =>
  junit
    ? [`  ${name}:`, ...entry('run', command, '    '), ...entry('junit', junit, '    ')]
    : entry(name, command, '  ');

export function configText(
  { name, language, framework, gates, app }: Facts,
  { engine, model, engineCommand }: AgentOptions,
): string {
  const project = Object.entries({ name, language, framework }).flatMap(([key, value]) => entry(key, value, '  '));
  const agent = [...entry('engine', engine), ...entry('engine_command', engineCommand), ...entry('model', model)];
  const commands =
    gates.length > 0 ? ['commands:', ...gates.flatMap(gateEntry)] : ['# commands:', '#   test: make test'];
  return `# Ralph's settings for this project. Every key is optional, and \`ralph config\` lists them all.
project:
${project.join('\n')}

# The agent CLI. Default: the first one installed.
${agent.join('\n') || '# engine: claude'}

# The gates: each must exit 0 before a story is committed. While none is named, they are detected.
# A junit report lets Ralph notice a test that disappears or is skipped.
${commands.join('\n')}

# How to start the web app on $PORT, so that a browser can check each story.
${app ? ['app:', ...entry('start', app, '  ')].join('\n') : '# app:\n#   start: npm run dev'}

# Instructions that every prompt carries. Add one with: ralph add-rule "TEXT"
rules: []

# Files that are put back if an agent changes them.
# boundaries:
#   never_touch: [".env", "migrations/**"]

# Attempts per story.
# max_retries: 3
`;
}

export function agentsText({ name, language, framework, packageManager, gates }: Facts, present: string[]): string {
  const stack = Object.entries({ Language: language, Framework: framework, 'Package manager': packageManager });
  return fill(template('starter-agents'), {
    name,
    stack: stack.flatMap(([label, value]) => (value ? `- ${label}: ${value}` : [])).join('\n'),
    others: OLDER_GUIDES.filter((file) => present.includes(file)).join(' and '),
    commands: gates.map((gate) => `- ${gate.name}: \`${gate.command}\``).join('\n'),
  });
}
