import { configOf } from '../config/index.ts';
import { configJsonSchema } from '../config/json-schema.ts';
import { loadLayers } from '../config/layers.ts';
import { mergeLayers } from '../config/merge.ts';
import { isObject } from '../core/objects.ts';
import { detectProject, detectSetup } from '../gates/index.ts';
import { findPlans } from '../plan/index.ts';
import { agentFor } from './planning/planner.ts';

export interface Setting {
  /** Dotted, such as `review.when`. */
  key: string;
  /** Null where it is not set. */
  value: unknown;
  /** `default`, `detected`, or the files that it came from. */
  from: string[];
  /** What happens while it is not set, where that is no plain value. */
  meaning?: string;
}

interface SchemaNode {
  description?: string;
  properties?: Record<string, SchemaNode>;
  anyOf?: SchemaNode[];
}

const HIDDEN = '(hidden)';

/** This output gets pasted into bug reports, and a notification's target is often as good as a password. */
function withoutSecrets(key: string, value: unknown): unknown {
  if (/^engines\..+\.env\./.test(key)) return HIDDEN;
  if (key !== 'notify' || !Array.isArray(value)) return value;
  return value.map((target) => ({
    ...target,
    [['ntfy', 'webhook'].find((kind) => target[kind]) ?? 'command']: HIDDEN,
  }));
}

function leavesOf(value: unknown, key = ''): [string, unknown][] {
  if (!isObject(value)) return value === undefined || (value === '' && key.endsWith('.junit')) ? [] : [[key, value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, key ? `${key}.${name}` : name));
}

/** Every key, with the default that its description gives. */
function defaultsOf({ description = '', properties, anyOf }: SchemaNode, key = ''): Setting[] {
  const isList = anyOf?.some((form) => 'items' in form);
  const inner = properties ?? (isList ? undefined : anyOf?.find((form) => form.properties)?.properties);
  if (inner) return Object.entries(inner).flatMap(([name, node]) => defaultsOf(node, key ? `${key}.${name}` : name));
  const text = /Default: (.*)\.$/.exec(description)?.[1];
  if (text === undefined || text.includes(' ')) return [{ key, value: null, from: ['default'], meaning: text }];
  return [{ key, value: /^(true|false|\d+)$/.test(text) ? JSON.parse(text) : text, from: ['default'] }];
}

/** Every setting as a run without flags would have it. */
export async function effectiveConfig(root: string): Promise<{ settings: Setting[]; warnings: string[] }> {
  const layers = await loadLayers(root);
  const { values, origins } = mergeLayers(layers);
  const config = configOf(layers);
  const { gates, warnings } = config;
  const { name, language, framework, gates: found } = detectProject(root);
  const [plans = []] = findPlans(root);
  const detected = leavesOf({
    project: { name, language, framework },
    engine: values.engine || values.engine_command ? undefined : agentFor(config),
    commands: gates ? {} : Object.fromEntries(found.map((gate) => [gate.name, { run: gate.command }])),
    prd: plans.length === 1 ? plans[0] : undefined,
    setup: detectSetup(root)?.command,
  });
  const isSet = ([, value]: [string, unknown]) => value !== '' && !(Array.isArray(value) && value.length === 0);
  const known = new Map<string, Setting>([
    ...detected.map(([key, value]): [string, Setting] => [key, { key, value, from: ['detected'] }]),
    ...leavesOf(values)
      .filter(isSet)
      .map(([key, value]): [string, Setting] => [
        key,
        { key, value: withoutSecrets(key, value), from: origins.get(key) ?? [] },
      ]),
  ]);
  const settings = defaultsOf(configJsonSchema()).flatMap((unset) => {
    const given = [...known.values()].filter(({ key }) => key === unset.key || key.startsWith(`${unset.key}.`));
    return given.length > 0
      ? given
      : unset.key === 'commands'
        ? { key: unset.key, value: null, from: ['detected'] }
        : unset;
  });
  return {
    settings: settings.map((setting) => ({ ...setting, key: setting.key.replace(/^(commands\..+)\.run$/, '$1') })),
    warnings,
  };
}
