import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Turns zod schemas into OpenAPI's. One with `.meta({ id })` becomes a named component, which client generators like. */
export class SchemaCatalogue {
  readonly components: Record<string, unknown> = {};

  /** Always the input side: it leaves a response's objects open, so that a new field breaks no client. */
  convert(schema: z.ZodType): JsonSchema {
    const converted = z.toJSONSchema(z.object({ schema }), { io: 'input', unrepresentable: 'any', override: tidy });
    // Zod numbers the schemas that refer to themselves from zero each time.
    const unnamed = `Part${Object.keys(this.components).length}_`;
    const text = JSON.stringify(converted)
      .replaceAll('"#/$defs/', '"#/components/schemas/')
      .replace(/__schema(?=\d+")/g, unnamed);
    const { properties, $defs } = JSON.parse(text) as JsonSchema;
    Object.assign(this.components, $defs);
    return properties!.schema as JsonSchema;
  }
}

/** A format says the same as zod's long pattern for it, and the bounds of a safe integer say nothing. */
function tidy({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (['date-time', 'date', 'email', 'uuid'].includes(jsonSchema.format ?? '')) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  delete jsonSchema.id;
}
