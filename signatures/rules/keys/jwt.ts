import { rule, sequence } from '../builders.ts';

const JWT = /(?:eyJ|eyA|ewo)[\w-]{10,4000}\.(?:eyJ|eyA|ewo|e30)[\w-]{0,10000}\.[\w-]{22,1400}/;

function signed(claims: string): string {
  return `{{base64url({"alg":"HS256","typ":"JWT"})}}.{{base64url(${claims})}}.{{base64url:43}}`;
}

export default [
  rule('json-web-token', 'JSON Web Token', sequence(/(?<![A-Za-z0-9])/, JWT), {
    specificity: 'carrier',
    check: 'signed-jwt',
    matches: [signed('{"sub":"{{digits:8}}"}')],
    ignores: [
      signed('{"sub":"1234567890","name":"John Doe"}'),
      signed('{"iss":"supabase","role":"anon"}'),
      '{{base64url({"alg":"none"})}}.{{base64url({"sub":"{{digits:8}}"})}}.',
    ],
  }),
  rule('supabase-service-role-key', 'Supabase service role key', sequence(/(?<![A-Za-z0-9])/, JWT), {
    specificity: 'variant',
    check: 'supabase-service-jwt',
    matches: [signed('{"iss":"supabase","ref":"{{loweralnum:20}}","role":"service_role"}')],
    ignores: [signed('{"iss":"supabase-demo","role":"service_role"}')],
  }),
];
