import { token } from '../builders.ts';

export default [
  token('doppler-personal-token', 'Doppler personal or CLI token', /(?:dp\.pt\.|dp\.ct\.)[A-Za-z0-9]{40,64}/, [
    'dp.pt.{{alnum:43}}',
    'dp.ct.{{alnum:43}}',
  ]),
  token('doppler-service-token', 'Doppler service token', /dp\.st\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,64}/, [
    'dp.st.{{alnum:43}}',
    'dp.st.prd.{{alnum:43}}',
  ]),
  token(
    'doppler-account-token',
    'Doppler service account, SCIM or audit token',
    /(?:dp\.sa\.|dp\.scim\.|dp\.audit\.)[A-Za-z0-9]{40,64}/,
    ['dp.sa.{{alnum:43}}', 'dp.audit.{{alnum:43}}'],
  ),
];
