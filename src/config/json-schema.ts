import * as z from 'zod/mini';
import { configSchema } from './schema.ts';

/** The config as a JSON Schema, for editors and the reference manual. */
export function configJsonSchema(): object {
  const { $schema, ...schema } = z.toJSONSchema(configSchema, {
    override({ jsonSchema: node }) {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.type !== 'array' || typeof node.items !== 'object' || Array.isArray(node.items)) return;
      // A single item needs no brackets.
      node.anyOf = [{ type: 'array', items: node.items }, node.items];
      delete node.type;
      delete node.items;
    },
  });
  return {
    $schema,
    title: 'Ralph config',
    description: "A project's .ralph/config.yaml, or the user's $XDG_CONFIG_HOME/ralph/config.yaml.",
    ...schema,
  };
}
