import type { VNode } from 'preact';
import { Alert, Field, Form, Page } from '../ui/index.ts';
import { Logo } from './logo.tsx';
import { ROOT } from './router.ts';

const FAILURES = new Map([
  ['expired', 'That sign-in took too long, or began in another browser. Start again here.'],
  ['denied', 'Access was not granted. Try again and allow it, or ask whoever runs the identity provider.'],
  ['invalid_response', "The provider's answer could not be verified. Try again, then tell an owner."],
  ['account_disabled', 'Your forge account is disabled. Ask the operator of this site.'],
  ['sso_not_configured', 'No organisation of that name has single sign-on. Check the name, or use your forge account.'],
  ['rate_limited', 'Too many sign-ins came from your address. Wait a minute.'],
  ['unavailable', 'The forge or the identity provider is not answering. Try again, then tell the operator.'],
]);

export function SignIn(): VNode {
  const here = new URL(location.href);
  const failure = here.searchParams.get('sign_in_error');
  here.searchParams.delete('sign_in_error');
  const returnTo = `?return_to=${encodeURIComponent(here.pathname + here.search)}`;
  return (
    <main class="alone">
      <Logo />
      <Page title="Sign in to Forgeward">
        {failure && <Alert tone="danger">{FAILURES.get(failure) ?? 'Signing in did not work. Try again.'}</Alert>}
        <a class="button primary" href={`${ROOT}/login${returnTo}`}>
          Sign in with your forge account
        </a>
        <p class="divider">or with your organisation's identity provider</p>
        <Form
          submit="Continue with single sign-on"
          quiet
          onSubmit={(values) =>
            location.assign(`${ROOT}/login/sso/${encodeURIComponent(values.text('slug'))}${returnTo}`)
          }
        >
          <Field name="slug" label="Organisation" required value={/\/orgs\/([\w.-]+)/.exec(here.pathname)?.[1]} />
        </Form>
      </Page>
    </main>
  );
}
