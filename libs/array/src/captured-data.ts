// Host data that a kernel captures as it is: typed arrays, which are constant tables, and plain arrays. A view of the
// same memory may have results for it on a device.
import type { TypedArray } from '@tessamp/lang';
import { type Backing, findDirectory } from './coherence/directories.js';
import { isClaimed } from './coherence/shared-rows.js';
import { fetchValues, flatMemory } from './host-data.js';
import type { Replica } from './memory/device.js';
import { bytesOf, MAX_PIECE_BYTES } from './memory/host.js';
import { transfer } from './memory/transfer.js';
import { rangeOf, type Ranges, runsBetween } from './ranges.js';
import { plainArrays } from './storage.js';
import { all, type Outcome } from './task.js';

/** Whether the host's bytes are the contents, as they are for memory that has no view. */
function isCurrent(backing: Backing, region: Ranges): boolean {
  if (isClaimed(backing)) return false;
  const directory = findDirectory(backing);
  return !directory || (directory.host.valid.covers(region) && directory.writes.on(region).length === 0);
}

export function isTableCurrent({ buffer, byteOffset, byteLength }: TypedArray): boolean {
  return isCurrent(buffer, rangeOf(byteOffset, byteOffset + byteLength));
}

/** Fills an allocation with a table's contents, from wherever they are current. Ends when they are known to be good. */
export function sendTable(table: TypedArray, to: Replica): Outcome {
  const { byteLength } = table;
  if (byteLength === 0) return undefined;
  if (byteLength <= MAX_PIECE_BYTES && isTableCurrent(table)) return void to.write(0, bytesOf(table));
  const { directory, whole } = flatMemory(table).storage(table.length);
  directory.watch!.scan(directory.onlyOnDevices(whole));
  const valid = directory.whenReadable(whole);
  const sources = directory.sourcesOf(whole);
  return all([valid, ...sources.map(([from, part]) => transfer(from, to, runsBetween(whole, [0, byteLength], part)))]);
}

/** Brings the plain arrays among some captured values up to date, and says whether any of them was not. */
export function fetchLists(values: readonly unknown[]): boolean {
  if (!plainArrays.haveBeenSent) return false;
  let hasFetched = false;
  for (const list of values) {
    if (!Array.isArray(list) || list.length === 0) continue;
    hasFetched = fetchValues(list) || hasFetched;
    if (isCurrent(list, [0, list.length * 8])) continue;
    const { directory, whole } = flatMemory(list).storage(list.length);
    directory.read(whole, 'view.synchronizeAsync()');
    hasFetched = true;
  }
  return hasFetched;
}

/** As `fetchLists`, for the rows of a captured list. The host reads those even if they are typed arrays. */
export function fetchRows(rows: readonly object[]): boolean {
  let hasFetched = fetchLists(rows);
  for (const row of rows as TypedArray[]) {
    if (!ArrayBuffer.isView(row) || row.length === 0) continue;
    if (isTableCurrent(row)) continue;
    const { directory, whole } = flatMemory(row).storage(row.length);
    directory.read(whole, 'view.synchronizeAsync()');
    hasFetched = true;
  }
  return hasFetched;
}
