import { type ArchiveFormat, type ArchiveVisitor, formatOf, type Sink, sniffLength } from './archives/formats.ts';
import { readerOf } from './archives/readers.ts';
import type { Engine } from './engines/engine.ts';
import { LIMITS, type NoticeReason } from './limits.ts';
import { matchBuffer } from './matcher.ts';
import type { CompiledRule } from './pack.ts';
import { type Window, windowsOf } from './windows.ts';

export interface Match {
  rule: CompiledRule;
  /** The credential itself, a byte to a character. Never print or store it. */
  value: string;
  /** Counted within the member, if there is one. */
  line: number;
  /** The path inside an archive, with `!` between nested archives. */
  member?: string;
}

/** A part of a file that was not scanned. */
export interface Notice {
  reason: NoticeReason;
  member?: string;
}

export interface ScanResult {
  matches: Match[];
  notices: Notice[];
}

/** Where in a file some content lies. */
interface Place {
  member?: string;
  depth: number;
  /** Set inside base64, where the line of the encoded text is the only one that a reader can find. */
  line?: number;
}

interface Found {
  match: Match;
  depth: number;
}

/** One match for each value on a line. An archive's own bytes show what it stores uncompressed a second time. */
function distinct(found: Found[]): Match[] {
  const deepest = new Map<string, number>();
  for (const { match, depth } of found) {
    if (depth > 0) deepest.set(match.value, Math.max(depth, deepest.get(match.value) ?? 0));
  }
  const kept = found.filter(({ match, depth }) => depth === (deepest.get(match.value) ?? 0)).map(({ match }) => match);
  // Keys are slow to make, and matches that each have a line to themselves need none.
  if (kept.every(({ line }, index) => index === 0 || line > kept[index - 1]!.line)) return kept;
  return [...new Map(kept.map((match) => [`${match.member}\0${match.line}\0${match.value}`, match])).values()];
}

export class Scanner {
  readonly engines: Engine[];

  constructor(engines: Engine[]) {
    this.engines = engines;
  }

  /** Starts on a file that will arrive in pieces. `onMatch` hears of each match as soon as it is found. */
  open(size?: number, onMatch?: (match: Match) => void): FileScan {
    return new FileScan(this.engines, size, onMatch);
  }

  scan(content: Buffer): ScanResult {
    const file = this.open(content.length);
    file.write(content);
    file.end();
    return file.result();
  }
}

export class FileScan implements Sink {
  readonly #engines: Engine[];
  readonly #onMatch: ((match: Match) => void) | undefined;
  #root: Sink | undefined;
  readonly #found: Found[] = [];
  #distinct: Match[] | undefined;
  readonly #notices = new Map<string, Notice>();
  /** How much more the file may expand to. Once that is spent, it stays so. */
  #allowance: number = LIMITS.expandedBytes;
  #uncountedBytes: number;

  constructor(engines: Engine[], size: number | undefined, onMatch: ((match: Match) => void) | undefined) {
    this.#engines = engines;
    this.#onMatch = onMatch;
    this.#root = this.#content({ depth: 0 });
    this.#uncountedBytes = -(size ?? 0);
    this.#allowance += (size ?? 0) * LIMITS.expansionRatio;
  }

  write(piece: Buffer): void {
    this.#uncountedBytes += piece.length;
    if (this.#uncountedBytes > 0 && this.#allowance >= 0) {
      this.#allowance += this.#uncountedBytes * LIMITS.expansionRatio;
      this.#uncountedBytes = 0;
    }
    this.#root?.write(piece);
  }

  end(): void {
    this.#root?.end();
    // A scan with a finding is kept until the verdict, and must not keep the file's bytes with it.
    this.#root = undefined;
  }

  isClean(): boolean {
    return this.#found.length === 0 && this.#notices.size === 0;
  }

  /** What has been found so far. */
  result(): ScanResult {
    this.#distinct ??= distinct(this.#found);
    return { matches: [...this.#distinct], notices: [...this.#notices.values()] };
  }

  /** Scans content as it is and, if its first bytes say that it is an archive, its members too. */
  #content(place: Place): Sink {
    const text = windowsOf((window) => this.#match(window, place));
    let head: Buffer | undefined = Buffer.alloc(0);
    let archive: Sink | undefined;
    const sniff = (start: Buffer): void => {
      head = undefined;
      const format = formatOf(start);
      archive = format && this.#archive(format, place);
      archive?.write(start);
    };
    return {
      write(piece) {
        text.write(piece);
        if (!head) return archive?.write(piece);
        head = head.length ? Buffer.concat([head, piece]) : piece;
        if (head.length >= sniffLength(head)) sniff(head);
      },
      end() {
        text.end();
        if (head) sniff(head);
        archive?.end();
      },
    };
  }

  #archive(format: ArchiveFormat, place: Place): Sink | undefined {
    const nameOf = (name?: string): string | undefined =>
      name !== undefined && place.member !== undefined ? `${place.member}!${name}` : (name ?? place.member);
    const visitor: ArchiveVisitor = {
      member: (name) => this.#content({ ...place, member: nameOf(name), depth: place.depth + 1 }),
      notice: (reason, name) => this.#notice(reason, nameOf(name)),
      mayExpand: (bytes) => this.#mayExpand(bytes),
    };
    if (format === 'unsupported') visitor.notice('unsupported');
    else if (place.depth >= LIMITS.archiveDepth) visitor.notice('too-deep');
    else return readerOf(format, visitor);
    return undefined;
  }

  #match({ bytes, owned, lineAt }: Window, place: Place): void {
    const { hits, archives, tooDeep } = matchBuffer(this.#engines, bytes);
    const isOwned = ({ start }: { start: number }): boolean => start >= owned.start && start < owned.end;
    for (const { rule, value, start } of hits.filter(isOwned)) {
      const match: Match = { rule, value, line: place.line ?? lineAt(start) };
      if (place.member !== undefined) match.member = place.member;
      this.#found.push({ match, depth: place.depth });
      this.#distinct = undefined;
      this.#onMatch?.(match);
    }
    if (tooDeep) this.#notice('too-deep', place.member);

    const opened = new Set<number>();
    for (const encoded of archives.filter(isOwned)) {
      if (opened.has(encoded.start)) continue;
      opened.add(encoded.start);
      const inside = { ...place, line: place.line ?? lineAt(encoded.start) };
      const archive = this.#archive(formatOf(encoded.bytes)!, inside);
      archive?.write(encoded.bytes);
      archive?.end();
    }
  }

  #mayExpand(bytes: number): boolean {
    this.#allowance -= bytes;
    if (this.#allowance < 0) this.#notice('too-large');
    return this.#allowance >= 0;
  }

  #notice(reason: NoticeReason, member?: string): void {
    // Stopping at the limit cuts the archives being read, which is no damage of theirs.
    if (reason === 'damaged' && this.#allowance < 0) return;
    this.#notices.set(`${reason}\0${member}`, member === undefined ? { reason } : { reason, member });
  }
}
