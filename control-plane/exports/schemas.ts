import { z } from 'zod';
import { nextCursor } from '../platform/http/paging.ts';
import { having, idParameter, timestamp } from '../platform/http/schemas.ts';
import { EXPORT_KINDS, EXPORT_STAGES, MISSING_PARTS } from './tables.ts';

const PACKAGE_TYPES = [
  ...['alpine', 'alt', 'arch', 'cargo', 'chef', 'composer', 'conan', 'conda', 'container', 'cran', 'debian', 'generic'],
  ...['go', 'helm', 'maven', 'npm', 'nuget', 'pub', 'pypi', 'rpm', 'rubygems', 'swift', 'terraform', 'vagrant'],
];

export const exportParams = z.object({ export_id: idParameter });

export const exportInput = z
  .strictObject({
    kind: z.enum(EXPORT_KINDS).default('data').describe('"packages" gives the separate archive of package contents'),
    package_types: z.array(z.enum(PACKAGE_TYPES)).min(1).max(50).optional().describe('Only these. Default: all'),
  })
  .refine(({ kind, package_types }) => kind === 'packages' || !package_types, {
    path: ['package_types'],
    error: 'is only for the kind "packages"',
  })
  .meta({
    dependentSchemas: { package_types: having('kind', { const: 'packages' }) },
  });

export const exportSchema = z.object({
  id: z.int(),
  kind: z.enum(EXPORT_KINDS),
  package_types: z.array(z.string()).nullable(),
  status: z.enum(['queued', 'running', 'ready', 'failed', 'expired']),
  progress: z
    .object({
      stage: z.enum(EXPORT_STAGES),
      done: z.int().describe("How many of the stage's repositories, package versions or files"),
      total: z.int(),
      bytes: z.int().describe('Written so far, before compression'),
    })
    .nullable()
    .describe('While it runs, and where it failed'),
  error: z.string().nullable().describe('Why it failed'),
  missing: z
    .array(z.object({ repository: z.string(), part: z.enum(MISSING_PARTS), detail: z.string() }))
    .nullable()
    .describe('What the forge may hold and the archive does not, as in its manifest. Null until that is known'),
  file_name: z.string().nullable(),
  size: z.int().nullable(),
  sha256: z.string().nullable().describe('Of the archive'),
  keyid: z.string().nullable().describe('The key of the trust root that signed it'),
  download_url: z.string().nullable().describe('While it is ready'),
  created_by: z.string(),
  created_at: timestamp,
  finished_at: timestamp.nullable(),
  expires_at: timestamp.nullable(),
});

export const exportList = z.object({ exports: z.array(exportSchema), next: nextCursor });

export const rotationSchema = z.object({ keyid: z.string(), retired_keyid: z.string() });
