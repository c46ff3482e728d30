import { z } from 'zod';

/** Stands for a call of the module itself, as in `require('minimist')(argv)`. */
export const ANY_CALL = '()';

const functionName = z.string().regex(/^([A-Za-z_$][\w$]*|\(\))$/, 'expected the name of a function, or "()"');

export const mapFile = z.array(
  z.strictObject({
    ids: z.array(z.string().min(1)).min(1),
    packages: z.array(z.string().min(1)).min(1),
    functions: z.array(functionName),
    module_per_function: z.boolean().optional(),
  }),
);

export type MapEntry = z.output<typeof mapFile>[number];

export type AffectedFunctions = Pick<MapEntry, 'functions' | 'module_per_function'>;
