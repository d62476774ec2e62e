import type { Layer } from './layers.ts';
import type { ConfigFile } from './schema.ts';

type Long<T> = Exclude<T, string | boolean>;

/** A config with every short form written out. */
export type Values = Omit<ConfigFile, 'project' | 'commands' | 'review' | 'sandbox'> & {
  project?: Long<ConfigFile['project']>;
  commands?: Record<string, { run: string; junit?: string; paths?: string[] }>;
  review?: Long<ConfigFile['review']>;
  sandbox?: Long<ConfigFile['sandbox']>;
};

export const GATE_ORDER = ['lint', 'typecheck', 'test', 'build'];

const placeOf = (name: string) => (GATE_ORDER.includes(name) ? GATE_ORDER.indexOf(name) : GATE_ORDER.length);

/** For `sort`. Gates with other names come last. */
export const inGateOrder = (a: { name: string }, b: { name: string }): number => placeOf(a.name) - placeOf(b.name);

/** Lists to which the project adds. It replaces any other. */
const JOINED = ['rules', 'boundaries.never_touch', 'tests', 'copy', 'notify', 'sandbox.writable', 'sandbox.hidden'];

function longForm({ project, commands = {}, review, sandbox, ...rest }: ConfigFile): Values {
  const gates = Object.entries(commands).map(([name, command]) => [
    GATE_ORDER.find((known) => known === name.toLowerCase()) ?? name,
    // Empty values keep the report and the paths of the user's command from being joined to the project's.
    { junit: '', paths: [], ...(typeof command === 'string' ? { run: command } : command) },
  ]);
  return {
    ...rest,
    project: typeof project === 'string' ? { name: project } : project,
    commands: Object.fromEntries(gates),
    review: typeof review === 'string' ? { when: review } : review,
    sandbox: typeof sandbox === 'boolean' ? { enabled: sandbox } : sandbox,
  };
}

/** The layers as one, and for each dotted key the files that it came from. */
export function mergeLayers(layers: Layer[]): { values: Values; origins: Map<string, string[]> } {
  const origins = new Map<string, string[]>();
  const merge = (under: unknown, over: unknown, key: string, file: string): unknown => {
    if (typeof over === 'object' && over !== null && !Array.isArray(over)) {
      const entries = new Map(Object.entries(under ?? {}));
      for (const [name, value] of Object.entries(over)) {
        if (value !== undefined)
          entries.set(name, merge(entries.get(name), value, key ? `${key}.${name}` : name, file));
      }
      return Object.fromEntries(entries);
    }
    const joined = JOINED.includes(key) && Array.isArray(under) && Array.isArray(over);
    origins.set(key, joined ? [...(origins.get(key) ?? []), file] : [file]);
    return joined ? [...new Set([...under, ...over])] : over;
  };
  let values: Values = {};
  for (const layer of layers) {
    const { engine, engine_command } = layer.values;
    // A model belongs to the engine beside which it was named.
    if (engine_command || (engine && values.engine && engine !== values.engine))
      values = { ...values, model: undefined };
    if (engine || engine_command) values = { ...values, engine: undefined, engine_command: undefined };
    values = merge(values, longForm(layer.values), '', layer.file) as Values;
  }
  return { values, origins };
}
