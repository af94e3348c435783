import { z } from 'zod';
import type { Annotations } from '../../function/api/rules.ts';

/** The part of JSON Schema that our zod schemas come to, with their annotations. */
export interface JsonSchema extends Annotations {
  readonly type?: string;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: JsonSchema | false;
  readonly items?: JsonSchema;
  readonly enum?: readonly string[];
  readonly default?: unknown;
  readonly pattern?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly minimum?: number;
  readonly maximum?: number;
}

/** What a schema accepts, so a field with a default is not required. */
export function toJsonSchema(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return converted as JsonSchema;
}

/** Rewrites a schema from its leaves up. `rewrite` gets each node with its children already rewritten. */
export function mapSchema(node: JsonSchema, rewrite: (node: JsonSchema) => object): object {
  const { properties, items, additionalProperties } = node;
  const inner = (child: JsonSchema) => mapSchema(child, rewrite);
  return rewrite({
    ...node,
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, inner(child)])),
    }),
    ...(items && { items: inner(items) }),
    ...(additionalProperties && { additionalProperties: inner(additionalProperties) }),
  });
}
