import { z } from 'zod';
import type { Route } from './route.ts';

export function parameterNames(path: string): string[] {
  return path.match(/(?<=\{)\w+(?=\})/g) ?? [];
}

/** A parameter that is an enum belongs to the path: any other value there is an unknown path, not a bad request. */
export function choicesOf({ params }: Route, name: string): string[] | undefined {
  const schema: unknown = params?.shape[name];
  return schema instanceof z.ZodEnum ? schema.options.map(String) : undefined;
}

export function hasKnownChoices(route: Route, params: Record<string, unknown>): boolean {
  return Object.entries(params).every(([name, value]) => choicesOf(route, name)?.includes(String(value)) ?? true);
}
