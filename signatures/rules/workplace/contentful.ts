import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'contentful-management-token',
    'Contentful management token',
    /CFPAT-[\w-]{43,64}/,
    'CFPAT-{{base64url:43}}',
  ),
];
