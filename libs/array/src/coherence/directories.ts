// The one directory of each buffer and each flat plain array, which is how separately made views come to agree.
import type { Composite } from '@tessamp/lang/internal';
import { BufferHost, type Elements, ListHost } from '../memory/host.js';
import { ValuesHost } from '../memory/values.js';
import { Directory } from './directory.js';

/** The object whose identity makes two views' bytes the same bytes. */
export type Backing = ArrayBufferLike | number[];

let directories = /*#__PURE__*/ new WeakMap<Backing, Directory>();

/** A plain array of values has other bytes for each element type, which is known by its name. */
let typedLists = /*#__PURE__*/ new WeakMap<unknown[], Map<string, Directory>>();

export function directoriesOfValues(list: unknown[]): Iterable<Directory> {
  return typedLists.get(list)?.values() ?? [];
}

export function directoryOfValues(list: unknown[], type: Composite): Directory {
  const byType = typedLists.get(list) ?? typedLists.set(list, new Map()).get(list)!;
  if (!byType.has(type.name)) byType.set(type.name, new Directory(new ValuesHost(list, type), true));
  return byType.get(type.name)!;
}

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
  typedLists = new WeakMap();
}
