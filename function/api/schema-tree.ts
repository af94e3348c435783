import * as z from 'zod';

export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The schema without the wrappers that make it optional, give it a default or convert its input. */
export function unwrap(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return unwrap(schema.unwrap() as z.ZodType);
  if (schema instanceof z.ZodPipe) return unwrap(schema.out as z.ZodType);
  return schema;
}

/** The schema of a property or an item, or undefined if there is no such property. */
export function childOf(schema: z.ZodType, step: string | number): z.ZodType | undefined {
  const parent = unwrap(schema);
  if (parent instanceof z.ZodObject) return Object.hasOwn(parent.shape, step) ? parent.shape[step] : undefined;
  if (parent instanceof z.ZodArray) return parent.element as z.ZodType;
  if (parent instanceof z.ZodRecord) return parent.valueType as z.ZodType;
  return undefined;
}

export function propertiesOf(schema: z.ZodType | undefined): string[] {
  const object = schema && unwrap(schema);
  return object instanceof z.ZodObject ? Object.keys(object.shape) : [];
}

export function schemaAt(root: z.ZodType, path: Path): z.ZodType | undefined {
  return path.reduce<z.ZodType | undefined>((schema, step) => schema && childOf(schema, step), root);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, step) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined,
    root,
  );
}

/** Drops each known property that is null, as the API server does: in YAML, `sqs:` with nothing under it is null. */
export function withoutNulls(schema: z.ZodType, value: unknown): unknown {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item) => withoutNulls(inner.element as z.ZodType, item));
  }
  if (!isObject(value) || !(inner instanceof z.ZodObject || inner instanceof z.ZodRecord)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, property]) => {
      const child = childOf(inner, key);
      if (child === undefined || child instanceof z.ZodUnknown) return [[key, property]];
      return property === null ? [] : [[key, withoutNulls(child, property)]];
    }),
  );
}
