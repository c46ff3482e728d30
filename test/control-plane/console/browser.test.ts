import ava from 'ava';
import { faultsOf } from '../../support/browser.ts';
import { apiClient } from '../../support/site.ts';
import { withConsole } from './support.ts';

const { test, site } = await withConsole(ava);

const button = (within, name) => within.getByRole('button', { name, exact: true });

test.serial('a token is minted, shown once and revoked', async (t) => {
  const name = '<img src=x onerror=alert(1)> deploy';
  const page = await site.asOwner('/tokens');
  const dialog = page.getByRole('dialog');
  await button(page, 'New token').click();
  await dialog.getByLabel('Name').fill(name);
  await button(dialog, 'Create token').click();
  await dialog.getByText('Name at least one scope').waitFor();
  t.deepEqual(await faultsOf(page, 'new token'), []);

  await dialog.getByLabel('orgs:read').check();
  await button(dialog, 'Create token').click();
  const value = await dialog.getByLabel('Token', { exact: true }).inputValue();
  const api = apiClient(site.url, value);
  t.is((await api('GET', `/orgs/${site.org}`)).status, 200);
  await page.keyboard.press('Escape');
  await dialog.waitFor({ state: 'detached' });
  t.is(await page.evaluate('document.activeElement.textContent'), 'New token');

  const row = page.getByRole('row').filter({ hasText: name });
  await button(row, 'Revoke').click();
  t.false((await page.content()).includes(value));
  await button(dialog, 'Revoke').click();
  await row.waitFor({ state: 'detached' });
  t.is((await api('GET', `/orgs/${site.org}`)).status, 401);
});

/** Goes to every page that the side menu and the tabs lead to, and gives their faults by path. */
async function tour(page, found = new Map()) {
  const here = new URL(page.url()).pathname;
  found.set(here, await faultsOf(page));
  for (const menu of ['.tabs', '.side-menu']) {
    for (const href of await page.locator(`${menu} a`).evaluateAll((all) => all.map((a) => a.getAttribute('href')))) {
      if (found.has(href.split('?')[0])) continue;
      const link = page.locator(`${menu} a[href="${href}"]`);
      const heading = await page.locator('main h1').elementHandle();
      await link.dispatchEvent('click');
      await heading.waitForElementState('hidden');
      if (menu === '.tabs') found.set(href.split('?')[0], await faultsOf(page));
      else await tour(page, found);
    }
  }
  return found;
}

// Last, so that the pages have what the flows above made to show.
test.serial('axe finds no serious violation on any page', async (t) => {
  const found = new Map();
  const owner = await site.asOwner('/tokens');
  await tour(owner, found);
  for (const area of ['Organisation', 'Operator']) {
    await owner.getByRole('navigation', { name: 'Areas' }).getByRole('link', { name: area }).click();
    await owner.locator('.top-bar [aria-current]', { hasText: area }).waitFor();
    await tour(owner, found);
  }
  await tour(await site.asPartner('/'), found);
  t.deepEqual([...found.values()].flat(), []);
  t.true(found.size >= 20, [...found.keys()].join(' '));
  t.deepEqual(site.faults, []);
});
