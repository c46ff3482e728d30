// Run before the linter and the type check, so that a change to a route shows in the pages that call it.
import { writeFileSync } from 'node:fs';
import { FEATURES } from '../features.ts';
import { openApiDocument } from './document.ts';
import { apiTypesOf, type OpenApiDocument } from './api-types.ts';

const document = openApiDocument(FEATURES, 'https://forge.example.com', []) as OpenApiDocument;
writeFileSync(new URL('../../console/operations.d.ts', import.meta.url), apiTypesOf(document));
