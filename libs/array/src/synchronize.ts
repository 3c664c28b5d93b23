// Moving a view's contents on request: the `synchronize` family, and handing out a device's memory.
import { noteRead } from './coherence/watch.js';
import type { Layout } from './layout.js';
import type { Device, Replica } from './memory/device.js';
import { type AccessType, checkAccessType } from './placement.js';
import { after, all, attempt, complete, ended, type Outcome } from './task.js';

/** `'source'` is wherever the view's data came from, and `undefined` is the host. */
export type Target = Device | 'source' | undefined;

export function checkAccess(layout: Layout, access: unknown): asserts access is AccessType {
  checkAccessType(access);
  if (access === 'write' || access === 'readWrite') layout.checkWritable();
}

/** Lets the host change a region that it has just read, with nothing to record. */
export function openForWriting({ storage: { directory }, region }: Layout, remedy: string): void {
  complete(ended(directory.host.commandsBefore(region, 'write')), remedy);
  directory.written(region, directory.host, undefined, false);
}

function move(layout: Layout, device: Device | undefined, access: AccessType): void {
  const { storage, region } = layout;
  if (region.length === 0) return;
  if (access === 'write' && !device && storage.livesOnHost) {
    storage.refresh(layout.ownBytes);
    // The caller is about to overwrite it, which also mends what a launch in place left.
    return storage.directory.writes.clear(layout.ownBytes);
  }
  const directory = storage.open(region, device !== undefined);
  const replica = device && storage.replicaOn(device);
  if (replica) {
    directory.watch?.beforeUse(region, replica, false);
    directory.send(region, replica);
    replica.device.operation++;
  } else {
    directory.download(region);
  }
  if (access === 'read') return;
  directory.written(region, replica ?? directory.host, undefined, false);
  directory.hasResults ||= replica !== undefined;
}

export function synchronize(layout: Layout, target: Target, access: AccessType, remedy: string): void {
  const { storage, region } = layout;
  const { directory } = storage;
  if (access === 'none') return;
  // With no source there is nothing to do, but a failure that is known is still told.
  if (target === 'source' && !storage.livesOnHost && !storage.home) return void directory.whenValid(region);
  const device = target === 'source' ? storage.home?.device : target;
  if (!device && access !== 'write') storage.open(region).read(region, remedy);
  move(layout, device, access);
  const valid = device ? directory.whenValid(region) : directory.whenReadable(region);
  if (device?.canBlock !== false) complete(valid, remedy);
  if (!device) storage.noteRead();
}

export function synchronizeAsync(layout: Layout, target: Target, access: AccessType): Outcome {
  const { storage, region } = layout;
  const { directory } = storage;
  if (access === 'none') return undefined;
  const unreported = storage.takeUnreported();
  const moved = attempt(() => {
    if (target !== 'source') move(layout, target, access);
    else if (storage.livesOnHost || storage.home) move(layout, storage.home?.device, access);
    // Nothing else would let the host read a view of an array, or of nothing, on such a device.
    if (target === 'source' && storage.replicas().some(({ device }) => !device.canBlock)) directory.download(region);
    return directory.whenValid(region);
  });
  // Even if a part has failed, the rest has arrived by the time the caller hears of it, and may be written.
  const transfers = directory.host.commandsBefore(region, 'write');
  const outcome = all([unreported, moved, ...directory.writes.on(region).map(({ task }) => task), ...transfers]);
  if (target === 'source' || !target) after([outcome], () => storage.noteRead());
  return outcome;
}

/** Makes a view current on a device, and keeps it there until it is disposed. */
export function pin(layout: Layout, device: Device, access: AccessType): Replica {
  checkAccess(layout, access);
  const { storage } = layout;
  const replica = storage.replicaOn(device);
  if (!replica.pinnedBy.includes(storage.id)) replica.pinnedBy = [...replica.pinnedBy, storage.id];
  const remedy = 'view.synchronizeToAsync(acceleratorView)';
  // What a renderer shows is read, as far as its user can tell. So edits since the last launch count from here.
  noteRead();
  storage.noteRead();
  synchronize(layout, device, access, remedy);
  replica.tail?.wait(remedy);
  return replica;
}
