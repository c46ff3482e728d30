const [QUOTE, BACKSLASH, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\,{}[]');
const LONGEST_KEPT = 2048;
const DEEPEST = 10_000;

/**
 * Reports the short string values of a JSON text, each with the keys that lead to it, in constant memory: an npm
 * upload holds its whole tarball in one string. It does not check the text, though it may throw on a bad one.
 */
export class JsonStrings {
  readonly #keys: string[] = [];
  readonly #isObject: boolean[] = [];
  #expectsKey = false;
  #isEscaped = false;
  /** The string being read, a character for each byte. */
  #text: string | undefined;

  constructor(private readonly report: (keys: readonly string[], value: string) => void) {}

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#text === undefined) this.#readMark(chunk[at++]);
      else at = this.#readString(chunk, at);
    }
  }

  #readMark(byte: number | undefined): void {
    if (byte === QUOTE) this.#text = '';
    else if (byte === COMMA) this.#expectsKey = this.#isObject.at(-1) === true;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      this.#expectsKey = byte === OPEN_OBJECT;
      this.#isObject.push(this.#expectsKey);
      if (this.#keys.push('') > DEEPEST) throw new RangeError('the text is nested too deeply');
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      this.#isObject.pop();
      this.#keys.pop();
    }
  }

  #readString(chunk: Buffer, start: number): number {
    let end = start;
    for (; end < chunk.length && (this.#isEscaped || chunk[end] !== QUOTE); end++) {
      this.#isEscaped = !this.#isEscaped && chunk[end] === BACKSLASH;
    }
    if (this.#text!.length <= LONGEST_KEPT) this.#text += chunk.toString('latin1', start, end);
    if (end === chunk.length) return end;

    const text = this.#text!;
    const value =
      text.length > LONGEST_KEPT ? '' : (JSON.parse(`"${Buffer.from(text, 'latin1').toString()}"`) as string);
    if (this.#expectsKey) this.#keys[this.#keys.length - 1] = value;
    else this.report(this.#keys, value);
    this.#expectsKey = false;
    this.#text = undefined;
    return end + 1;
  }
}
