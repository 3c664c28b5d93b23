// The user's cache of built code on disk. An entry is a checksum of its key and contents, and then the contents.
//
// It holds machine code, so it is read only from files that nobody else could have written. It never fails: what
// cannot be read is a miss, and what cannot be stored is built again next time.
import { crypto, fs, os, path } from './node.js';

/** As in ccache, each shard is bounded by itself, so that storing an entry lists only a sixteenth of the cache. */
export const MAX_SHARD_BYTES: number = 4 * 2 ** 20;
const BLOCK_BYTES = 4096;
const CHECKSUM_BYTES = 32;
/** An entry, or one that a process was killed while writing. */
const ENTRY_NAME = /^[0-9a-f]{64}(\.[0-9a-f]+)?$/;

export function keyOf(...parts: readonly unknown[]): string {
  return crypto.createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

export class Cache {
  /** In order of preference. */
  readonly #folders: readonly string[];

  constructor(folders: readonly string[] = defaultFolders()) {
    this.#folders = folders;
  }

  read(key: string): Buffer | undefined {
    for (const folder of this.#folders) {
      const contents = unlessRefused(() => readEntry(folder, key));
      if (contents) return contents;
    }
    return undefined;
  }

  write(key: string, contents: Uint8Array): void {
    this.#folders.some((folder) => unlessRefused(() => writeEntry(folder, key, contents)));
  }
}

/** The user's cache folder, and then a temporary one, for a home that is missing, read-only or someone else's. */
export function defaultFolders(): string[] {
  const { XDG_CACHE_HOME: given } = process.env;
  const home = unlessRefused(() => (fs.statSync(os.homedir()).uid === process.geteuid!() ? os.homedir() : undefined));
  const usual = home && path.join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const base = given && path.isAbsolute(given) ? given : usual;
  return [...(base ? [path.join(base, 'tessamp')] : []), path.resolve(os.tmpdir(), `tessamp-${process.geteuid!()}`)];
}

/** Makes the folder if it is missing, and says whether it is the user's alone. */
export function claimFolder(folder: string): boolean {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isPrivateFolder(folder)) return false;
  fs.chmodSync(folder, 0o700);
  return true;
}

/** The folder may be a link, if the user made it. */
function isPrivateFolder(folder: string): boolean {
  return fs.lstatSync(folder, { throwIfNoEntry: false })?.uid === process.geteuid!() && isPrivate(fs.statSync(folder));
}

function isPrivate({ uid, mode }: { uid: number; mode: number }): boolean {
  return uid === process.geteuid!() && (mode & 0o022) === 0;
}

function checksum(key: string, contents: Uint8Array): Buffer {
  return crypto.createHash('sha256').update(key).update(contents).digest();
}

function readEntry(folder: string, key: string): Buffer | undefined {
  if (!isPrivateFolder(folder)) return undefined;
  const file = fs.openSync(path.join(folder, key[0]!, key), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    // The open file is what is judged, so it does not matter who can rename the folders above it.
    const stats = fs.fstatSync(file);
    if (!stats.isFile() || !isPrivate(stats)) return undefined;
    const entry = fs.readFileSync(file);
    const contents = entry.subarray(CHECKSUM_BYTES);
    if (!checksum(key, contents).equals(entry.subarray(0, CHECKSUM_BYTES))) return undefined;
    unlessRefused(() => fs.futimesSync(file, new Date(), new Date()));
    return contents;
  } finally {
    fs.closeSync(file);
  }
}

/** Renaming is atomic, so processes that race each leave a whole entry. */
function writeEntry(folder: string, key: string, contents: Uint8Array): boolean {
  const shard = path.join(folder, key[0]!);
  if (!claimFolder(folder) || !claimFolder(shard)) return false;
  const entry = Buffer.concat([checksum(key, contents), contents]);
  evict(shard, MAX_SHARD_BYTES - entry.length);
  const draft = path.join(shard, `${key}.${crypto.randomBytes(8).toString('hex')}`);
  try {
    fs.writeFileSync(draft, entry, { mode: 0o600, flag: 'wx' });
    fs.renameSync(draft, path.join(shard, key));
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
  return true;
}

/** Keeps the most recently used entries that fit in `room` bytes. */
function evict(shard: string, room: number): void {
  const entries = fs.readdirSync(shard).flatMap((name) => {
    const file = path.join(shard, name);
    const stats = ENTRY_NAME.test(name) && fs.lstatSync(file, { throwIfNoEntry: false });
    return stats && stats.isFile() ? [{ file, used: stats.mtimeMs, bytes: stats.size }] : [];
  });
  for (const { file, bytes } of entries.sort((a, b) => b.used - a.used)) {
    room -= Math.max(Math.ceil(bytes / BLOCK_BYTES), 1) * BLOCK_BYTES;
    if (room < 0) fs.rmSync(file, { force: true });
  }
}

/** Gives nothing if the system refuses the operation. */
function unlessRefused<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (typeof (error as NodeJS.ErrnoException).code !== 'string') throw error;
    return undefined;
  }
}
