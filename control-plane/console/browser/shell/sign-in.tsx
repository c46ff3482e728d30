import type { VNode } from 'preact';
import { Alert, Field, Form, Page } from '../ui/index.ts';
import { Logo } from './logo.tsx';
import { ROOT } from './router.ts';

export function SignIn(): VNode {
  const here = new URL(location.href);
  const failure = here.searchParams.get('sign_in_error');
  here.searchParams.delete('sign_in_error');
  const returnTo = `?return_to=${encodeURIComponent(here.pathname + here.search)}`;
  return (
    <main class="alone">
      <Logo />
      <Page title="Sign in to Forgeward">
        {failure && <Alert tone="danger">Signing in did not work. Try again.</Alert>}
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
