import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'mongodb-atlas-secret',
    'MongoDB Atlas service account secret',
    /mdb_sa_sk_[\w-]{40,64}/,
    'mdb_sa_sk_{{base64url:40}}',
    { ignores: ['mdb_sa_id_{{hex:24}}'] },
  ),
];
