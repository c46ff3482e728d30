import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken('openai-project-key', 'OpenAI project key', /sk-proj-[\w-]{40,400}/, [
    'sk-proj-{{base64url:74}}T3BlbkFJ{{base64url:74}}',
    'sk-proj-{{alnum:20}}T3BlbkFJ{{alnum:20}}',
  ]),
  distinctToken(
    'openai-service-account-key',
    'OpenAI service account key',
    /sk-svcacct-[\w-]{40,400}/,
    'sk-svcacct-{{base64url:74}}T3BlbkFJ{{base64url:74}}',
  ),
  token(
    'openai-admin-key',
    'OpenAI admin key',
    /sk-admin-[\w-]{40,400}/,
    'sk-admin-{{base64url:58}}T3BlbkFJ{{base64url:58}}',
  ),
  distinctToken(
    'openai-user-key',
    'OpenAI user key',
    /sk-(?:None-)?[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}/,
    'sk-{{alnum:20}}T3BlbkFJ{{alnum:20}}',
  ),
  // Many providers copy OpenAI's prefix; a rule that knows the provider's name outranks this one.
  token(
    'openai-style-key',
    'API key of an OpenAI-compatible service',
    /sk-(?:[A-Za-z0-9]{48}|[0-9a-f]{32})/,
    ['sk-{{alnum:48}}', 'sk-{{hex:32}}'],
    { specificity: 'carrier', ignores: ['task-{{hex:32}}', 'sk-ssh-ed25519@openssh.com'] },
  ),
];
