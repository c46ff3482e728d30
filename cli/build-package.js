// Builds the part of the package that is the same on every machine. Run by npm's `prepare` and `prepack`, or at first use.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
const BUILD_TOOLS = ['typescript', '@types/node', 'esbuild', 'preact'];
/** An outer npm hands these down, and they would send ours elsewhere. */
const OUTER_OPTIONS = /^npm_config_(global|location|prefix|local_prefix|install_links|allow_scripts|dry_run|omit)$/i;

const manifest = JSON.parse(fs.readFileSync(join(ROOT, 'package.json'), 'utf8'));
const isPresent = (name) => fs.existsSync(join(ROOT, name));

function npm(cwd, ...args) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_OPTIONS.test(name)));
  const { status, error } = spawnSync('npm', [...args, '--no-update-notifier'], { cwd, env, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`npm ${args[0]} failed: ${error?.message ?? 'its reason is above'}`);
}

function installInto(folder, packageJson) {
  fs.writeFileSync(join(folder, 'package.json'), JSON.stringify(packageJson));
  npm(
    folder,
    'install',
    '--ignore-scripts',
    '--include=dev',
    '--include=optional',
    '--no-save',
    '--no-audit',
    '--no-fund',
  );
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
    installInto(copy, { ...manifest, devDependencies });
    npm(copy, 'run', '--silent', 'build:package');
    fs.rmSync(join(ROOT, 'build'), { recursive: true, force: true });
    fs.renameSync(join(copy, 'build'), join(ROOT, 'build'));
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
  }
}

/**
 * `npm install --global GIT_URL` prepares a temporary clone with a second npm, which is global too, and so replaces the
 * folder that the first is filling with a link to the clone. Only that link is touched here: in its place comes a
 * folder with the dependencies, into which the first npm then unpacks the package.
 */
function replaceLinkToClone() {
  const { _PACOTE_NO_PREPARE_: isSecondNpm, npm_config_global_prefix: prefix = '' } = process.env;
  const link = join(prefix, 'lib', 'node_modules', manifest.name);
  const isLink = isSecondNpm && fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || !fs.existsSync(link) || fs.realpathSync(link) !== ROOT) return;
  fs.unlinkSync(link);
  fs.mkdirSync(link);
  installInto(link, { dependencies: manifest.dependencies });
}

const [step] = process.argv[1] === fileURLToPath(import.meta.url) ? process.argv.slice(2) : [];
// Other users run what is built here.
const umask = process.umask(0o022);
try {
  // `npm ci` is followed by a whole build.
  if (step !== 'prepare' || (process.env.npm_command !== 'ci' && !isPresent('build/cli/main.js'))) {
    console.error('Building Forgeward...');
    if (BUILD_TOOLS.every((name) => isPresent(`node_modules/${name}`))) npm(ROOT, 'run', '--silent', 'build:package');
    else buildWithBorrowedTools();
  }
  if (step === 'prepare') replaceLinkToClone();
} catch (error) {
  const reason = ['EACCES', 'EROFS'].includes(error.code) ? 'run it once as a user who can write there' : error.message;
  console.error(`forgeward: cannot build ${ROOT}: ${reason}`);
  process.exit(2);
}
process.umask(umask);
