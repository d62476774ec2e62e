// The text of docs/reference.md, from the commands' own help and the config's schema.
const prose = (text) => text.replace(/[<*|]/g, '\\$&');
const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;
const sentence = (text) => prose(text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.'));

const table = (headings, rows) =>
  rows.length > 0 &&
  [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const [, lines] = help.split('\nExamples:\n');
  return lines && `\`\`\`sh\n${lines.replace(/^ {2}/gm, '').trim()}\n\`\`\``;
}

/** `shared` are options that have been listed already. */
function optionRows(command, shared = []) {
  const help = command.createHelp();
  const own = command.options.filter(({ hidden, flags }) => !hidden && !shared.some((other) => other.flags === flags));
  return [
    ...help
      .visibleArguments(command)
      .flatMap((one) => (one.description ? [[code(one.name()), prose(help.argumentDescription(one))]] : [])),
    ...own.map((option) => [code(option.flags), prose(help.optionDescription(option))]),
  ];
}

function describe(command) {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).filter((one) => command.commands.includes(one));
  if (!command.parent) return subcommands.flatMap(describe);
  const run = command.name() === 'loop' && command.parent.commands.find((other) => other.name() === 'run');
  const shared = run ? run.options.filter(({ flags }) => command.options.some((own) => own.flags === flags)) : [];
  const names = `${shared.map(({ long }) => code(long)).join(', ')}.`;
  return [
    `### ${code(help.commandUsage(command).replace(' [options]', ''))}`,
    `${sentence(command.description())}${run ? ` It shares these options with \`ralph run\`: ${names}` : ''}`,
    table(['Option', 'Meaning'], optionRows(command, shared)),
    subcommands.length === 0 && examplesOf(command),
    ...subcommands.flatMap(describe),
  ];
}

const formsOf = (schema) => schema.anyOf?.flatMap(formsOf) ?? [schema];

function keyRows(schema, key) {
  const forms = formsOf(schema);
  const choices = forms.flatMap((form) => form.enum ?? []).map(code);
  const own = key &&
    schema.description && [
      code(key),
      `${prose(schema.description)}${choices.length > 0 ? ` One of ${choices.join(', ')}.` : ''}`,
    ];
  const under = (name) => (key ? `${key}.${name}` : name);
  const inner = forms.flatMap(({ properties = {}, additionalProperties, items }) => [
    ...Object.entries(properties).flatMap(([name, value]) => keyRows(value, under(name))),
    ...(typeof additionalProperties === 'object' ? keyRows(additionalProperties, under('NAME')) : []),
    ...(items ? keyRows(items, key) : []),
  ]);
  return [...new Map([...(own ? [own] : []), ...inner])];
}

export function reference(program, configSchema) {
  const parts = [
    '# Reference',
    'This page is generated from the code, by `npm run generate`. Durations read like `90s`, `15m` or `2h`.',
    '## Commands',
    'These options go with every command:',
    table(['Option', 'Meaning'], optionRows(program)),
    ...describe(program),
    '## Config',
    `${prose(configSchema.description)} Flags win over the project's, and that over the user's. \`ralph config\` shows what is in effect.`,
    table(['Key', 'Meaning'], keyRows(configSchema, '')),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
