// The one directory of each buffer and each flat plain array, which is how separately made views come to agree.
import { BufferHost, type Elements, ListHost } from '../memory/host.js';
import { Directory } from './directory.js';

/** The object whose identity makes two views' bytes the same bytes. */
export type Backing = ArrayBufferLike | number[];

let directories = /*#__PURE__*/ new WeakMap<Backing, Directory>();

export function backingOf(data: Elements): Backing {
  return Array.isArray(data) ? data : data.buffer;
}

export function findDirectory(backing: Backing): Directory | undefined {
  return directories.get(backing);
}

export function directoryOf(backing: Backing): Directory {
  let directory = directories.get(backing);
  if (!directory) {
    directory = new Directory(Array.isArray(backing) ? new ListHost(backing) : new BufferHost(backing), true);
    directories.set(backing, directory);
  }
  return directory;
}

export function forgetDirectories(): void {
  directories = new WeakMap();
}
