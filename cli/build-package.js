// Builds the part of the package that is the same on every machine. Run by npm's `prepare` and `prepack`, or at first use.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
const BUILD_TOOLS = ['typescript', '@types/node', 'esbuild', 'preact'];
const INSTALL = ['install', '--ignore-scripts', '--include=optional', '--no-audit', '--no-fund'];
/** An outer npm hands these down, and they would send ours elsewhere. */
const OUTER_OPTIONS = /^npm_config_(global|location|prefix|local_prefix|install_links|allow_scripts|dry_run|omit)$/i;

const manifest = JSON.parse(fs.readFileSync(join(ROOT, 'package.json'), 'utf8'));
const isPresent = (name) => fs.existsSync(join(ROOT, name));

function npm(cwd, ...args) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_OPTIONS.test(name)));
  const { status, error } = spawnSync('npm', [...args, '--no-update-notifier'], { cwd, env, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`npm ${args[0]} failed: ${error?.message ?? 'its reason is above'}`);
}

/** In a copy, so that the tools do not stay and a build that fails leaves no half. */
function buildWithBorrowedTools() {
  const copy = fs.mkdtempSync(join(ROOT, '.build-'));
  try {
    const { include } = JSON.parse(fs.readFileSync(join(ROOT, 'tsconfig.json'), 'utf8'));
    for (const name of [...include, 'tsconfig.json', 'package-lock.json'].filter(isPresent)) {
      fs.cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    }
    const devDependencies = Object.fromEntries(BUILD_TOOLS.map((name) => [name, manifest.devDependencies[name]]));
    fs.writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, devDependencies }));
    npm(copy, ...INSTALL, '--include=dev');
    npm(copy, 'run', '--silent', 'build:package');
    fs.rmSync(join(ROOT, 'build'), { recursive: true, force: true });
    fs.renameSync(join(copy, 'build'), join(ROOT, 'build'));
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
  }
}

/**
 * To prepare a git URL, `npm install --global` runs a second npm in a temporary clone, and that one is global too: it
 * sets the first one's folder aside and links the clone in its place. The install would vanish with the clone.
 * Gives the folder, if it had to put it back.
 */
function undoLinkToClone() {
  const { _PACOTE_NO_PREPARE_: isSecondNpm, npm_config_global_prefix: prefix } = process.env;
  if (!isSecondNpm || !prefix) return;
  const link = join(prefix, 'lib', 'node_modules', manifest.name);
  if (!fs.existsSync(link) || !fs.lstatSync(link).isSymbolicLink() || fs.realpathSync(link) !== ROOT) return;
  const aside = fs.readdirSync(dirname(link)).filter((name) => name.startsWith(`.${basename(link)}-`));
  if (aside.length !== 1) throw new Error('a global install from git needs --install-links with this npm');
  fs.unlinkSync(link);
  fs.renameSync(join(dirname(link), aside[0]), link);
  return link;
}

/** The first npm was unpacking them while its folder was away, and loses such files without a word. */
function replaceDependencies(folder) {
  const fresh = fs.mkdtempSync(join(folder, '.dependencies-'));
  try {
    fs.writeFileSync(join(fresh, 'package.json'), JSON.stringify({ dependencies: manifest.dependencies }));
    npm(fresh, ...INSTALL, '--no-package-lock');
    if (fs.existsSync(join(folder, 'node_modules'))) fs.renameSync(join(folder, 'node_modules'), join(fresh, 'old'));
    fs.renameSync(join(fresh, 'node_modules'), join(folder, 'node_modules'));
  } finally {
    fs.rmSync(fresh, { recursive: true, force: true });
  }
}

const [step] = process.argv[1] === fileURLToPath(import.meta.url) ? process.argv.slice(2) : [];
// Other users run what is built here.
const umask = process.umask(0o022);
try {
  const restored = step === 'prepare' && undoLinkToClone();
  // `npm ci` is followed by a whole build.
  const isNeeded = step !== 'prepare' || (process.env.npm_command !== 'ci' && !isPresent('build/cli/main.js'));
  if (isNeeded) {
    console.error('Building Forgeward...');
    if (BUILD_TOOLS.every((name) => isPresent(`node_modules/${name}`))) npm(ROOT, 'run', '--silent', 'build:package');
    else buildWithBorrowedTools();
  }
  if (restored) replaceDependencies(restored);
} catch (error) {
  const reason = ['EACCES', 'EROFS'].includes(error.code) ? 'run it once as a user who can write there' : error.message;
  console.error(`forgeward: cannot build ${ROOT}: ${reason}`);
  process.exit(2);
}
process.umask(umask);
