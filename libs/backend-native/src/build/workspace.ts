// Short-lived private folders, in which code is built and from which it is loaded.
import { UnsupportedFeatureError } from '@tessamp/lang';
import { claimFolder, defaultFolders } from './cache.js';
import { fs, os, path } from './node.js';

/** Gives a new folder, in which `fill` has succeeded. The temporary folder may be full, read-only or mounted `noexec`. */
export function makeWorkspace(fill: (folder: string) => void): string {
  const failures: string[] = [];
  for (const place of places()) {
    let folder: string | undefined;
    try {
      if (failures.length > 0 && !claimFolder(place)) throw new Error('other users can write to it');
      fill((folder = fs.mkdtempSync(path.join(place, 'tessamp-build-'))));
      return folder;
    } catch (error) {
      if (folder) removeWorkspace(folder);
      failures.push(`${place} (${(error as Error).message})`);
    }
  }
  throw new UnsupportedFeatureError(
    `The native accelerator could not build and load code in ${failures.join(', or in ')}. ` +
      "Set TMPDIR to a folder that you can write to and that is not mounted noexec, or use the 'wasm' accelerator.",
  );
}

function* places(): Generator<string> {
  yield path.resolve(os.tmpdir());
  yield* defaultFolders().slice(0, -1);
}

export function removeWorkspace(folder: string): void {
  try {
    for (const name of fs.readdirSync(folder)) fs.unlinkSync(path.join(folder, name));
    fs.rmdirSync(folder);
  } catch {
    // NFS keeps a loaded library's file. A leftover temporary folder is no reason to fail a launch.
  }
}

/**
 * Has `load` open a copy of the library that is deleted at once. The cache's own file is never mapped, since
 * truncating a mapped file kills the process.
 */
export function loadLibrary<T>(library: Uint8Array, load: (file: string) => T): T {
  let loaded!: T;
  const folder = makeWorkspace((folder) => {
    const file = path.join(folder, 'tessamp.so');
    fs.writeFileSync(file, library, { mode: 0o700 });
    loaded = load(file);
  });
  removeWorkspace(folder);
  return loaded;
}
