/** What the addon hands out and takes back. */
export type NativeScanner = { readonly native: 'scanner' };
export type NativePack = { readonly native: 'pack' };
export type NativeStore = { readonly native: 'store' };

export type GitObject = [type: string, content: Buffer];
export type Exit = [code: number, stdout: Buffer, stderr: Buffer];

/** Two of a sweep's verdicts. Any other is the place of a witness: an object is clean if a scan finds that one clean. */
export const UNPROVEN = -1;
export const CLEAN = -2;

export interface Addon {
  /** Throws when the database is damaged, or was made for another library version or processor. */
  open(database: Buffer): NativeScanner;
  /** Triples of an expression's id and the first and last end offsets in a cluster of its matches, if any. */
  scan(scanner: NativeScanner, bytes: Buffer): Uint32Array | undefined;
  sha256(bytes: Buffer): Buffer;

  /** Readies a scanner for `isClean` and `sweep`. The addon trusts these to be the shapes of the scanner's own pack. */
  setShapes(scanner: NativeScanner, shapes: Buffer): void;
  /** True only if a scan of this file would give no match and no notice. */
  isClean(scanners: NativeScanner[], content: Buffer): boolean;
  /** What `isClean` decodes, for the test that holds it to the decoders. */
  viewsOf(bytes: Buffer): [utf16: Buffer, unescaped: Buffer, base64: Buffer];

  // These give undefined for whatever is missing, damaged, of 2 MiB or more, or unusual.
  openStore(gitDir: string, quarantine: string): NativeStore | undefined;
  readStored(store: NativeStore, id: string): GitObject | undefined;
  /** What `git log --raw -z` would print for the hook's input: see `walk_push` in git-push.h. */
  logOfPush(store: NativeStore, input: Buffer): string | undefined;
  /** What `logOfPush` takes a ref to hold, for its test. */
  tipOfRef(store: NativeStore, ref: Buffer): string | undefined;
  /** `path` has no extension. */
  openPack(path: string): NativePack | undefined;
  /** An object's place in the pack's index, or -1. */
  findInPack(pack: NativePack, id: string): number;
  readPacked(pack: NativePack, place: number): GitObject | undefined;
  /** A verdict for each place. Trees, tags and whatever the time does not allow are unproven. */
  sweep(scanners: NativeScanner[], pack: NativePack, threads: number, milliseconds: number): Promise<Int32Array>;

  /**
   * Runs a command, each word of which ends in a zero. Undefined unless it takes that input at once, and exits within the
   * time with no more output than that.
   */
  run(command: Buffer, input: Buffer, milliseconds: number, mostBytes: number): Exit | undefined;
}

const addons = new Map<string, Addon>();

/** One that is in use already, for work that any of them can do. */
export function loadedAddon(): Addon | undefined {
  return addons.values().next().value;
}

export function loadAddon(path: string): Addon {
  if (!addons.has(path)) {
    const loaded = { exports: {} };
    process.dlopen(loaded, path);
    addons.set(path, loaded.exports as Addon);
  }
  return addons.get(path)!;
}
