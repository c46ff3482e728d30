import { token } from '../builders.ts';

export default [
  token(
    'pinecone-api-key',
    'Pinecone API key',
    /pcsk_[A-Za-z0-9]{5,6}_[A-Za-z0-9]{63}/,
    'pcsk_{{alnum:6}}_{{alnum:63}}',
  ),
];
