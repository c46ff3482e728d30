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

function tidy({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: JsonSchema }): void {
  // These formats say the same as zod's long patterns. That of an e-mail address allows more than we take.
  if (['date-time', 'date', 'uuid'].includes(jsonSchema.format ?? '')) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER && jsonSchema.maximum === Number.MAX_SAFE_INTEGER) {
    delete jsonSchema.minimum;
    delete jsonSchema.maximum;
  }
  // Text that is trimmed first must hold more than spaces.
  const refusesSpaces = jsonSchema.minLength === 1 && !z.safeParse(zodSchema, ' ').success;
  if (refusesSpaces && !jsonSchema.allOf) jsonSchema.pattern ??= '\\S';
  delete jsonSchema.id;
}
