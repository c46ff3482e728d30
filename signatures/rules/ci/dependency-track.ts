import { token } from '../builders.ts';

export default [
  token('dependency-track-api-key', 'Dependency-Track API key', /odt_(?:[A-Za-z0-9]{8}_)?[A-Za-z0-9]{32,128}/, [
    'odt_{{alnum:32}}',
    'odt_{{alnum:8}}_{{alnum:32}}',
  ]),
];
