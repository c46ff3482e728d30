import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import tls from 'node:tls';
import { callbackify } from 'node:util';
import ava from 'ava';
import { SMTPServer } from 'smtp-server';
import { DAY_MS, HOUR_MS, SECOND_MS } from '../../../control-plane/platform/core/clock.ts';
import { queueMail } from '../../../control-plane/platform/mail/service.ts';
import { adoptForgeMailer } from '../../../control-plane/platform/mail/setup.ts';
import { mailMessages } from '../../../control-plane/platform/tables.ts';
import { AppIni } from '../../../plugin/app-ini.ts';
import { readForgeMailer } from '../../../plugin/install/mailer.ts';
import { loopbackCertificate } from '../../support/certificate.ts';
import { parseMail, sentMail } from '../../support/mail.ts';
import { startSite, withSites } from '../../support/site.ts';

const { test, gitea, onBoth } = await withSites(ava);
const note = (to, more) => ({ to, subject: 'Welcome', text: 'Your invitation: swordfish\n', ...more });
const refusal = (responseCode) => Object.assign(new Error('not for ada@example.test'), { responseCode });

/** A real SMTP server and a site that uses it. Set `smtp.refusal` to have it turn recipients down. */
async function siteWithSmtp(t, address = (host) => `smtp://${host}`, options = {}) {
  const smtp = { received: [], attempts: 0 };
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 1,
    onAuth: ({ username, password }, _session, done) =>
      password === 'p@ss word' ? done(null, { user: username }) : done(refusal(535)),
    onRcptTo: (_address, _session, done) => (smtp.attempts++, done(smtp.refusal)),
    onData: callbackify(async (stream, { user, envelope, secure }) => {
      const recipients = envelope.rcptTo.map((each) => each.address);
      smtp.received.push({ ...(await parseMail(await buffer(stream))), user, recipients, secure });
    }),
    ...options,
  }).on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const FORGEWARD_SMTP_URL = address(`127.0.0.1:${server.server.address().port}`);
  const site = await startSite(await gitea(), {
    env: { FORGEWARD_SMTP_URL, FORGEWARD_MAIL_FROM: 'Forge <forge@example.test>' },
  });
  t.teardown(() => site.stop().then(() => server.close()));
  const after = async (ms) => {
    site.clock.advance(ms);
    await site.runDueJobs();
    return (await site.services.db.of(mailMessages).findAll({})).map(({ status }) => status);
  };
  return { site, smtp, after, port: server.server.address().port };
}

onBoth('a message shares its transaction, and waits encrypted for as long as there is no server', async (t, site) => {
  const { services } = site;
  const rows = () => services.db.of(mailMessages).findAll({});
  const undone = services.db.transaction(async () => {
    await queueMail(services, note('undone@example.test'));
    t.notRegex(JSON.stringify(await rows()), /swordfish|undone|Welcome/);
    throw new Error('undone');
  });
  await t.throwsAsync(undone, { message: 'undone' });
  await queueMail(services, note('kept@example.test'));
  await site.runDueJobs();
  site.clock.advance(10 * DAY_MS);
  t.like(await sentMail(site), [{ to: 'kept@example.test', text: 'Your invitation: swordfish\n' }]);
  t.notRegex(JSON.stringify(await rows()), /swordfish|kept|Welcome/);
  t.false(existsSync(join(site.home, 'mail')));
});

onBoth('a key lets one message through, however many ask at once or later', async (t, site) => {
  const ask = () => queueMail(site.services, note('once@example.test', { once: 'welcome 1' }));
  t.is((await Promise.all(Array.from({ length: 8 }, ask))).filter(Boolean).length, 1);
  t.is((await sentMail(site, 'once@example.test')).length, 1);
  await site.services.db.of(mailMessages).update({}, { status: 'sent', finished_at: site.clock.now() });
  site.clock.advance(40 * DAY_MS);
  t.like(await site.runCronJob('retention'), { mail_messages: 1 });
  t.false(await ask());
});

onBoth('owners, and only they, are told once when an org token has seven days left', async (t, site) => {
  const org = await site.createOrg();
  await org.addMember();
  await org.owner.forge.call('PATCH', '/user/settings', { hide_email: true });
  const mint = async (name, ttl_days, path = `${org.path}/tokens`) =>
    (await org.owner.api('POST', path, { name, ttl_days, scopes: ['orgs:read'] })).body;
  const deploy = await mint('deploy', 30);
  await mint('later', 60);
  await mint('personal', 30, '/users/me/tokens');
  await org.owner.api('DELETE', `${org.path}/tokens/${(await mint('revoked', 30)).id}`);
  const noticesAfter = async (ms) => {
    site.clock.advance(ms);
    await site.runCronJob('token-expiry');
    return (await sentMail(site)).filter(({ subject }) => subject.includes(org.slug));
  };

  t.deepEqual(await noticesAfter(23 * DAY_MS - SECOND_MS), []);
  const notices = await noticesAfter(SECOND_MS);
  t.deepEqual(
    notices.map(({ to }) => to),
    [(await org.owner.forge.call('GET', '/user')).email],
  );
  t.is(notices[0].subject, `[${org.slug}] The API token "deploy" expires on ${deploy.expires_at.slice(0, 10)}`);
  t.notRegex(notices[0].text, /ffp_/);
  t.deepEqual(await noticesAfter(DAY_MS), notices);
});

test.serial('SMTP carries text and attachments, after signing in, and a subject stays a subject', async (t) => {
  const signedIn = (host) => `smtp://${['forge', encodeURIComponent('p@ss word')].join(':')}@${host}`;
  const { site, smtp, after } = await siteWithSmtp(t, signedIn);
  const attachments = [
    { filename: 'März.bin', contentType: 'application/octet-stream', content: Buffer.from([0, 255, 10]) },
  ];
  const [subject, text] = ['Grüße\r\nBcc: eve@example.test', 'één\n.\nend\n'];
  await queueMail(site.services, { to: 'ada@example.test', subject, text, attachments });
  await queueMail(site.services, note('ada@example.test, eve@example.test'));
  t.deepEqual(await after(0), ['sent', 'failed']);
  t.like(smtp.received, [
    { user: 'forge', from: 'forge@example.test', subject: 'Grüße Bcc: eve@example.test', text, attachments },
  ]);
  t.deepEqual(
    smtp.received.map(({ recipients }) => recipients),
    [['ada@example.test']],
  );
});

test.serial('a subject that looks like an encoded word arrives as it was written', async (t) => {
  const { site, smtp, after } = await siteWithSmtp(t);
  const subjects = ['Your invitation to =?utf-8?q?Bank=0D=0Aof_England?=', 'Grüße 😀 =?x?b?QQ==?= '.repeat(6).trim()];
  for (const subject of subjects) {
    await queueMail(site.services, note('ada@example.test', { subject }));
    await after(0);
  }
  t.deepEqual(
    smtp.received.map(({ subject }) => subject),
    subjects,
  );
});

test.serial("held mail goes out through the forge's own server once that is taken, and is then erased", async (t) => {
  const { smtp, port } = await siteWithSmtp(t);
  const before = await startSite(await gitea());
  await queueMail(before.services, note('ada@example.test'));
  await before.runDueJobs();
  await before.stop();

  const appIni = join(before.home, 'app.ini');
  const mailer = `ENABLED = true\nPROTOCOL = smtp\nSMTP_ADDR = 127.0.0.1\nSMTP_PORT = ${port}\nUSER = git@example.test`;
  writeFileSync(appIni, `[mailer]\n${mailer}\nPASSWD = \`p@ss word\`\n`);
  const adopt = () => adoptForgeMailer(appIni, before.services.settings)(before.services.keyring).changes;
  t.deepEqual([adopt(), adopt()], [["Took the forge's mail server, 127.0.0.1"], []]);
  const site = await startSite(await gitea(), { home: before.home, clock: before.clock });
  t.teardown(() => site.stop());
  await site.runDueJobs();
  t.like(smtp.received, [{ to: 'ada@example.test', from: 'git@example.test', user: 'git@example.test' }]);
  t.like(await site.services.db.of(mailMessages).findAll({}), [{ status: 'sent', encrypted_content: null }]);
});

test.serial("the forge's [mailer] is read as the forge reads it", (t) => {
  const read = (lines) => readForgeMailer(new AppIni(Buffer.from(`[mailer]\nENABLED = true\n${lines}`)));
  t.like(read('SMTP_ADDR = mx.test\nSMTP_PORT = 587'), { host: 'mx.test', port: 587, tls: 'starttls' });
  t.like(read('SMTP_ADDR = mx.test'), { port: 465, tls: 'implicit' });
  t.like(read('HOST = mx.test:2465\nIS_TLS_ENABLED = true'), { host: 'mx.test', port: 2465, tls: 'implicit' });
  t.regex(read('PROTOCOL = sendmail\nSMTP_ADDR = mx.test'), /no SMTP server/);
  t.is(read('SMTP_ADDR = mx.test\nENABLED = false'), undefined);
});

test.serial('a passing refusal is tried again, and a final one is not', async (t) => {
  const { site, smtp, after } = await siteWithSmtp(t);
  smtp.refusal = refusal(451);
  await queueMail(site.services, note('ada@example.test'));
  t.deepEqual(await after(0), ['queued']);
  smtp.refusal = undefined;
  t.deepEqual(await after(29 * SECOND_MS), ['queued']);
  t.deepEqual(await after(SECOND_MS), ['sent']);

  smtp.refusal = refusal(550);
  await queueMail(site.services, note('ada@example.test'));
  await after(0);
  t.deepEqual(await after(HOUR_MS), ['sent', 'failed']);
  t.is(smtp.attempts, 3);
  t.regex(site.logLines.join(), /answered 550 to RCPT TO/);
  t.notRegex(site.logLines.join(), /ada@|swordfish/);
});

test.serial('a wrong password, missing TLS or an untrusted certificate keeps the message waiting', async (t) => {
  const { key, cert } = await loopbackCertificate();
  for (const [address, options, reason] of [
    [(host) => `smtp://forge@${host}`.replace('@', ':x@'), {}, /535 to AUTH/],
    [(host) => `smtp://${host}?tls=on`, {}, /to STARTTLS/],
    [(host) => `smtp://${host}?tls=on`, { key, cert, disabledCommands: [] }, /self.signed/],
    [(host) => `smtps://${host}`, { key, cert, secure: true }, /self.signed/],
  ]) {
    const { site, smtp, after } = await siteWithSmtp(t, address, options);
    await queueMail(site.services, note('ada@example.test'));
    t.deepEqual(await after(0), ['queued']);
    t.is(smtp.attempts, 0);
    t.regex(site.logLines.join(), reason);
  }
});

test.serial('a trusted certificate is accepted, by STARTTLS and from the start', async (t) => {
  const { key, cert } = await loopbackCertificate();
  // NODE_EXTRA_CA_CERTS is read only when a process starts.
  const { connect } = tls;
  tls.connect = (options, ...rest) => connect({ ...options, ca: cert }, ...rest);
  t.teardown(() => (tls.connect = connect));
  for (const [address, options] of [
    [(host) => `smtp://${host}?tls=on`, { key, cert, disabledCommands: [] }],
    [(host) => `smtps://${host}`, { key, cert, secure: true }],
  ]) {
    const { site, smtp, after } = await siteWithSmtp(t, address, options);
    await queueMail(site.services, note('ada@example.test'));
    t.deepEqual(await after(0), ['sent']);
    t.true(smtp.received[0].secure);
  }
});

test.serial('a silent server does not hold up a stop, and the message goes out after it', async (t) => {
  const silent = createServer().listen(0, '127.0.0.1');
  await once(silent, 'listening');
  t.teardown(() => silent.close());
  const site = await startSite(await gitea(), {
    env: { FORGEWARD_SMTP_URL: `smtp://127.0.0.1:${silent.address().port}` },
  });
  const connected = once(silent, 'connection');
  await queueMail(site.services, note('ada@example.test'));
  const [socket] = await connected;
  await Promise.all([once(socket.resume(), 'close'), site.stop()]);
  const next = await startSite(await gitea(), { home: site.home, clock: site.clock });
  t.teardown(() => next.stop());
  t.is((await sentMail(next)).length, 1);
});
