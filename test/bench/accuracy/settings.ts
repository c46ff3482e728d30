const snake = (name) => name.toLowerCase();
const camel = (name) => snake(name).replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const pascal = (name) => name[0] + camel(name).slice(1);
const quoted = JSON.stringify;
const isPlain = (value) => /^\w[\w+/=.~:@%!-]*$/.test(value);
const bareIfPlain = (value) => (isPlain(value) ? value : quoted(value));
const xmlText = (value) => value.replaceAll('&', '&amp;').replaceAll('"', '&quot;');

const yamlEntry = (indent, key, value) =>
  value.includes('\n')
    ? `${indent}${key}: |\n${value.trimEnd().replace(/^(?=.)/gm, `${indent}  `)}`
    : `${indent}${key}: ${bareIfPlain(value)}`;

const asWritten = (text) => Buffer.from(text);
const withCrlf = (text) => Buffer.from(text.replaceAll('\n', '\r\n'));
const asUtf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

/** How a file with a syntax of its own is saved. */
export const SAVINGS = { 'own file': asWritten, CRLF: withCrlf, 'UTF-16': asUtf16 };

const sectionOf = (name) => name.split('_')[0];

/**
 * The files in which a variable is set. `entry` writes one variable; it and `head` are also given the name of the
 * credential's variable.
 */
export const SETTINGS = [
  {
    name: '.env',
    fileName: '.env',
    head: () => 'NODE_ENV=production\nPORT=8080',
    entry: (name, value) => `${name}=${bareIfPlain(value)}`,
    foot: 'LOG_LEVEL=info',
  },
  {
    name: 'YAML',
    fileName: 'compose.yaml',
    head: () => 'services:\n  worker:\n    image: orders:1.4\n    environment:',
    entry: (name, value) => yamlEntry('      ', name, value),
    foot: '    restart: always',
  },
  {
    name: 'nested YAML',
    fileName: 'values.yaml',
    head: (variable) => `replicas: 2\n${snake(sectionOf(variable))}:\n  enabled: true`,
    entry: (name, value, variable) => yamlEntry('  ', snake(name.replace(`${sectionOf(variable)}_`, '')), value),
    foot: '  timeout: 30',
  },
  {
    name: 'JSON',
    fileName: 'config.json',
    head: () => '{\n  "environment": "production",',
    entry: (name, value) => `  "${camel(name)}": ${quoted(value)},`,
    foot: '  "retries": 3\n}',
  },
  {
    name: 'XML',
    fileName: 'App.config',
    head: () => '<configuration>\n  <appSettings>',
    entry: (name, value) => `    <add key="${pascal(name)}" value="${xmlText(value)}" />`,
    foot: '  </appSettings>\n</configuration>',
  },
  {
    name: 'shell',
    fileName: 'deploy.sh',
    head: () => '#!/bin/sh\nset -eu\n',
    entry: (name, value) => `export ${name}='${value}'`,
    foot: 'exec ./release "$@"',
  },
  {
    name: 'Python',
    fileName: 'sync.py',
    head: () => 'import logging\n\nlog = logging.getLogger(__name__)',
    entry: (name, value) =>
      `${snake(name)} = ${value.includes('\n') ? `"""${value.replaceAll('\\', '\\\\')}"""` : quoted(value)}`,
    foot: '\n\ndef main():\n    log.info("starting")',
  },
  {
    name: 'JavaScript',
    fileName: 'config.js',
    head: () => 'export default {\n  port: 8080,',
    entry: (name, value) => `  ${camel(name)}: process.env.${name} || '${quoted(value).slice(1, -1)}',`,
    foot: '};',
  },
  {
    name: 'Go',
    fileName: 'main.go',
    head: () => 'package main\n\nfunc main() {',
    entry: (name, value) => `\t${camel(name)} := ${value.includes('\n') ? `\`${value}\`` : quoted(value)}`,
    foot: '\tserve()\n}',
  },
  {
    name: 'Java',
    fileName: 'Settings.java',
    head: () => 'package orders;\n\nfinal class Settings {',
    entry: (name, value) => {
      const pieces = value.split(/(?<=\n)/).map((line) => quoted(line));
      return `    private static final String ${name} = ${pieces.join('\n        + ')};`;
    },
    foot: '}',
  },
  {
    name: 'unnamed argument',
    fileName: 'report.rb',
    withoutContext: true,
    head: () => 'require_relative "client"\n',
    entry: (_, value) => `client = Client.new(${quoted(value)})`,
    foot: 'puts client.orders.count',
  },
  {
    name: 'CRLF',
    fileName: 'application.properties',
    save: withCrlf,
    head: () => 'server.port=8080',
    entry: (name, value) =>
      `${snake(name).replace('_', '.').replaceAll('_', '-')}=${value.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}`,
    foot: 'logging.level.root=INFO',
  },
  {
    name: 'UTF-16',
    fileName: 'setup.ps1',
    save: asUtf16,
    head: () => "$ErrorActionPreference = 'Stop'",
    entry: (name, value) => `$env:${name} = '${value}'`,
    foot: 'dotnet run',
  },
].map((setting) => ({ save: asWritten, ...setting }));
