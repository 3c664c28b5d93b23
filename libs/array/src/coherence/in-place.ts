// Launches that work on a user's buffer itself. To coherence they are reads and writes by the host, so they need no
// replica and no watch. They run only while no code of the user's can, which the runtime sees to.
import type { Device } from '../memory/device.js';
import { type Ranges, sizeOf } from '../ranges.js';
import type { Storage, Use } from '../storage.js';
import { isPending, type Outcome } from '../task.js';
import { nextEpoch } from './epoch.js';
import { throwIfFailed } from './pending-writes.js';
import { noteUseAsInput } from './unread-results.js';
import { noteDelivery } from './watch.js';

/** Whether the storage is bytes of a user's buffer. A plain array has none, and rows are not in one piece. */
export function canBeBorrowed({ kind, directory, start, end }: Storage): boolean {
  return kind === 'hostData' && directory.host.isBuffer && end > start;
}

/** The storage's bytes as a device's memory. */
export function borrow(storage: Storage, device: Device): unknown {
  const { source, start, end } = storage;
  if (storage.borrowed?.device !== device) {
    storage.directory.host.check(end);
    storage.borrowed = { device, memory: device.driver.borrow!(source as ArrayBufferLike, start, end - start) };
  }
  return storage.borrowed.memory;
}

/** Whether a region has no unfinished work, here or on any device, nor a replica that has. */
export function isSettled(storage: Storage, region: Ranges): boolean {
  const directory = storage.open(region);
  if (directory.isAtRest(region)) return true;
  const isBusy = storage.replicas().some(({ device, tail }) => !device.canBlock || isPending(tail));
  return !isBusy && directory.host.isIdle(region) && directory.writes.on(region).every(({ task }) => task.done);
}

/** Whether the host can have a region with no wait for other work. Unless it `mayFetch`, it must have it already. */
export function isWithinReach(storage: Storage, region: Ranges, mayFetch: boolean): boolean {
  const directory = storage.open(region);
  if (directory.isAtRest(region)) return true;
  if (!directory.host.isIdle(region) || directory.writes.on(region).some(({ task }) => !task.done)) return false;
  const holders = directory.sourcesOf(directory.onlyOnDevices(region));
  return holders.every(([holder]) => !holder.device || (mayFetch && holder.device.canBlock));
}

/** The bytes that a launch on a replica would have to send for a region, or have fetched afterwards. */
export function bytesToMove(storage: Storage, region: Ranges, device: Device, { writes, replaces }: Use): number {
  const missing = replaces ? [] : (storage.hold(device)?.valid.outside(region) ?? region);
  return sizeOf(missing) + (writes ? sizeOf(region) : 0);
}

/** Brings to the host what the launch needs of a region within reach. Ends when that is known to be good. */
export function fetchInPlace({ directory }: Storage, region: Ranges, { reads, writes, replaces }: Use): Outcome {
  if (!writes) noteUseAsInput(directory);
  directory.isUsedInPlace = true;
  if (directory.isAtRest(region)) return undefined;
  const fetched = replaces ? undefined : directory.download(region);
  if (reads) return directory.whenValid(region);
  if (!replaces) throwIfFailed(directory.writes.on(region).filter(({ kind }) => kind === 'conflict'));
  return fetched;
}

/** The last step before the kernel writes. It changes no record, since the back end may still refuse the launch. */
export function openInPlace({ directory }: Storage, region: Ranges): void {
  if (!directory.isAtRest(region)) directory.watch!.release(region, false);
}

/** Records a region that a launch has written, once it has ended or stopped. */
export function recordInPlace(storage: Storage, region: Ranges, outcome: Outcome, { reads, replaces }: Use): void {
  const { directory } = storage;
  directory.hasResults = true;
  // The results can be read straight from the typed array, as small ones can.
  noteDelivery();
  if (!directory.isAtRest(region)) {
    directory.written(region, directory.host, undefined, reads || replaces);
    nextEpoch();
  }
  if (!outcome?.failure) return;
  directory.writes.add(region, outcome, 'inPlace');
  storage.hasFailedInPlace = true;
  nextEpoch();
}
