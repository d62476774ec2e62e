export type Values = Record<string, string | number | false | undefined>;

/**
 * Fills `{{name}}`, and keeps `{{#name}}...{{/name}}` only where `name` has a value. Values are inserted as they are
 * and never read as template, so a story may well be titled `{{name}}`.
 */
export function fill(template: string, values: Values): string {
  const sections = (text: string): string =>
    text.replace(/\{\{#(\w+)\}\}([\s\S]*?)\{\{\/\1\}\}/g, (_, name: string, body: string) =>
      values[name] ? sections(body) : '',
    );
  // A section's tag on a line of its own leaves no empty line behind.
  return sections(template.replace(/^(\{\{[#/]\w+\}\})\n/gm, '$1'))
    .replace(/\n{3,}/g, '\n\n')
    .replace(/\{\{(\w+)\}\}/g, (_, name: string) => String(values[name] || ''));
}
