// The visitor's edits, in the browser's storage. A draft is the plain text of a program, under the id of the example
// that it came from, or under `id~2` and so on for a copy. A tab never writes over a text that it has not seen.
import { EXAMPLES, originalOf } from './examples.js';

const PREFIX = 'tessamp.playground.';
/** What copies of programs that came by link are filed under. */
export const LINKED = 'link';

export type Saved = 'stored' | 'copied' | 'unstored';

/** Texts that storage refused, because it is full or forbidden. They last as long as the page. */
const unstored = new Map<string, string>();

/** `undefined` stands for a failure. */
function attempt<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function stored(id: string): string | undefined {
  return attempt((storage) => storage.getItem(PREFIX + id)) ?? undefined;
}

/** The title of every example and copy, by id. */
export function titles(): Map<string, string> {
  const keys = attempt(Object.keys)?.filter((key) => key.startsWith(PREFIX)) ?? [];
  const ids = [...keys.map((key) => key.slice(PREFIX.length)), ...unstored.keys()];
  const all = new Map(Object.entries(EXAMPLES));
  for (const id of ids.sort(new Intl.Collator('en', { numeric: true }).compare)) {
    const [, from, number] = /^(\w+)~(\d+)$/.exec(id) ?? [];
    if (from) all.set(id, `${all.get(from) ?? 'From a link'} (copy ${number})`);
  }
  return all;
}

export function hasUnstoredEdits(): boolean {
  return unstored.size > 0;
}

/** One program, as this tab has it open. */
export class Draft {
  id: string;
  text: string;
  /** What storage held when this tab last read or wrote it. */
  #seen: string | undefined;

  /** A program from a link has `linked` as its text, and is stored nowhere until it is edited. */
  constructor(id: string, linked?: string) {
    this.id = id;
    this.#seen = stored(id);
    this.text = linked ?? unstored.get(id) ?? this.#seen ?? originalOf(id) ?? '';
  }

  get isOriginal(): boolean {
    return this.text === originalOf(this.id);
  }

  get isCopy(): boolean {
    return this.id.includes('~');
  }

  get isUnstored(): boolean {
    return unstored.has(this.id);
  }

  /** Whether another tab has changed it since. */
  get isStale(): boolean {
    return stored(this.id) !== this.#seen;
  }

  /** Moves to a new copy where saving in place would replace other edits. */
  save(text: string): Saved {
    this.text = text;
    unstored.delete(this.id);
    if (this.isOriginal) return (this.discard(), 'stored');
    const isCopied = this.id === LINKED || (this.isStale && stored(this.id) !== undefined);
    if (isCopied) this.id = freeId(this.id.split('~')[0]!);
    const isStored = attempt((storage) => (storage.setItem(PREFIX + this.id, text), true));
    this.#seen = stored(this.id);
    if (!isStored) unstored.set(this.id, text);
    return !isStored ? 'unstored' : isCopied ? 'copied' : 'stored';
  }

  /** Forgets this tab's edits, and leaves another's. */
  discard(): void {
    unstored.delete(this.id);
    if (this.isStale) return;
    attempt((storage) => storage.removeItem(PREFIX + this.id));
    this.#seen = undefined;
  }
}

function freeId(from: string): string {
  const taken = titles();
  let number = 1;
  while (taken.has(`${from}~${number}`)) number++;
  return `${from}~${number}`;
}
