// Moving a view's contents on request: the `synchronize` family, and handing out a device's memory.
import type { Device, Replica } from './device.js';
import type { Layout } from './layout.js';
import { type AccessType, checkAccessType } from './placement.js';
import { all, attempt, complete, type Outcome } from './task.js';

/** `'source'` is wherever the view's data came from, and `undefined` is the host. */
export type Target = Device | 'source' | undefined;

export function checkAccess(layout: Layout, access: unknown): asserts access is AccessType {
  checkAccessType(access);
  if (access === 'write' || access === 'readWrite') layout.checkWritable();
}

function move({ storage, region }: Layout, device: Device | undefined, access: AccessType): void {
  if (access === 'write' && !device && storage.livesOnHost) return storage.refresh(region);
  const place = device ? storage.replicaOn(device) : storage.host;
  storage.bring(region, place);
  if (access !== 'read') storage.written(region, place, undefined, false);
  if (device) device.round++;
}

export function synchronize(layout: Layout, target: Target, access: AccessType, remedy: string): void {
  const { storage, region } = layout;
  if (access === 'none') return;
  // With no source there is nothing to do, but a failure that is known is still told.
  if (target === 'source' && !storage.livesOnHost && !storage.home) return void storage.sound(region);
  const device = target === 'source' ? storage.home?.device : target;
  if (!device && access !== 'write') storage.read(region, remedy);
  move(layout, device, access);
  const sound = storage.sound(region);
  if (device?.canBlock !== false) complete(sound, remedy);
}

export function synchronizeAsync(layout: Layout, target: Target, access: AccessType): Outcome {
  const { storage, region } = layout;
  if (access === 'none') return undefined;
  const unreported = storage.takeUnreported();
  const moved = attempt(() => {
    if (target !== 'source') move(layout, target, access);
    else if (storage.livesOnHost || storage.home) move(layout, storage.home?.device, access);
    // Nothing else would let the host read a view of an array, or of nothing, on such a device.
    if (target === 'source' && storage.replicas.some(({ device }) => !device.canBlock))
      storage.bring(region, storage.host);
    return storage.sound(region);
  });
  // Even if a part has failed, the rest has arrived by the time the caller hears of it.
  return all([unreported, moved, ...storage.doubts.on(region).map(({ task }) => task)]);
}

/** Makes a view current on a device, and keeps it there until it is disposed. */
export function pin(layout: Layout, device: Device, access: AccessType): Replica {
  checkAccess(layout, access);
  const replica = layout.storage.replicaOn(device);
  replica.pinned = true;
  const remedy = 'view.synchronizeToAsync(acceleratorView)';
  synchronize(layout, device, access, remedy);
  replica.tail?.wait(remedy);
  return replica;
}
