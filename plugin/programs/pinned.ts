export interface PinnedProgram {
  /** The executable. */
  name: string;
  version: string;
  /** In place of `--version`. */
  versionArgument?: string;
  /** Which copies on PATH will do, by what they print for `--version`. */
  accepts: RegExp;
  /** The conda-forge package, and options for installing it. */
  conda: { package: string; options?: string[] };
  /** The maker's single-file build for this machine, with a `.sha256` beside it. */
  releaseUrl?: string;
}

const GITEA_VERSION = '1.25.5';
const GITEA_BUILDS: Record<string, string> = {
  'linux-x64': 'linux-amd64',
  'linux-arm64': 'linux-arm64',
  'darwin-x64': 'darwin-10.12-amd64',
  'darwin-arm64': 'darwin-10.12-arm64',
};
const giteaBuild = GITEA_BUILDS[`${process.platform}-${process.arch}`];

export const GITEA: PinnedProgram = {
  name: 'gitea',
  version: GITEA_VERSION,
  accepts: /^gitea version v?1\.25\..*sqlite/i,
  // It would bring a git of its own, and the machine has one.
  conda: { package: 'gitea', options: ['--no-deps'] },
  releaseUrl: giteaBuild && `https://dl.gitea.com/gitea/${GITEA_VERSION}/gitea-${GITEA_VERSION}-${giteaBuild}`,
};
