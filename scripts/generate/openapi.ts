import type { z } from 'zod';
import { type JsonSchema, mapSchema, toJsonSchema } from './json-schema.ts';

/** A zod schema as the structural schema of a CRD, with its CEL rules. */
export function toOpenApi(schema: z.ZodType): object {
  return mapSchema(toJsonSchema(schema), structural);
}

function structural(node: JsonSchema): object {
  const { additionalProperties: values, listKeys, rules = [], transitions = [] } = node;
  const freeForm = values !== undefined && values !== false && values.type === undefined;
  const bound = (value?: number) => (Math.abs(value ?? 0) === Number.MAX_SAFE_INTEGER ? undefined : value);
  const validations = [...rules, ...transitions].map(({ cel, field, message }) => ({
    rule: cel,
    message,
    ...(field && { fieldPath: `.${field}` }),
  }));
  const fields = {
    description: node.description,
    type: node.type,
    default: node.default,
    enum: node.enum,
    pattern: node.pattern,
    minLength: node.minLength,
    maxLength: node.maxLength,
    minimum: bound(node.minimum),
    maximum: bound(node.maximum),
    minItems: node.minItems,
    maxItems: node.maxItems,
    maxProperties: node.maxProperties,
    required: node.required,
    'x-kubernetes-list-type': listKeys ? 'map' : node.uniqueItems ? 'set' : undefined,
    'x-kubernetes-list-map-keys': listKeys,
    // Two filter policies merged key by key would be a third that nobody wrote.
    'x-kubernetes-map-type': freeForm ? 'atomic' : undefined,
    'x-kubernetes-preserve-unknown-fields': freeForm || undefined,
    'x-kubernetes-validations': validations.length > 0 ? validations : undefined,
    properties: node.properties,
    additionalProperties: values && !freeForm ? values : undefined,
    items: node.items,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
