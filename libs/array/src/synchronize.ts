// Moving a view's contents on request: the `synchronize` family, and handing out a device's memory.
import type { Device, Replica } from './device.js';
import type { Layout } from './layout.js';
import { type AccessType, checkAccessType } from './placement.js';
import { after, all, attempt, complete, type Outcome } from './task.js';

/** `'source'` is wherever the view's data came from, and `undefined` is the host. */
export type Target = Device | 'source' | undefined;

export function checkAccess(layout: Layout, access: unknown): asserts access is AccessType {
  checkAccessType(access);
  if (access === 'write' || access === 'readWrite') layout.checkWritable();
}

function start({ storage, region }: Layout, device: Device | undefined, access: AccessType): Outcome {
  if (access === 'write' && !device && storage.livesOnHost) {
    storage.refresh(region);
    return undefined;
  }
  const place = device ? storage.replicaOn(device) : storage.host;
  storage.bring(region, place);
  if (access !== 'read') storage.written(region, place, undefined, false);
  if (device) device.round++;
  return storage.sound(region);
}

export function synchronize(layout: Layout, target: Target, access: AccessType, remedy: string): void {
  const { storage, region } = layout;
  if (access === 'none') return;
  if (target === 'source' && !storage.livesOnHost && !storage.home) {
    // With no source there is nothing to do, but a failure that is known is still told.
    storage.sound(region);
    return;
  }
  const device = target === 'source' ? storage.home?.device : target;
  if (!device && access !== 'write') storage.read(region, remedy);
  const outcome = start(layout, device, access);
  if (device?.canBlock !== false) complete(outcome, remedy);
}

export function synchronizeAsync(layout: Layout, target: Target, access: AccessType): Outcome {
  const { storage, region } = layout;
  if (access === 'none') return undefined;
  const unreported = storage.takeUnreported();
  const moved = attempt(() => {
    if (target !== 'source') return start(layout, target, access);
    if (storage.livesOnHost) return start(layout, undefined, access);
    if (storage.home) start(layout, storage.home.device, access);
    // This is the only way to let the host read such a view afterwards.
    if (storage.replicas.some((replica) => !replica.device.canBlock)) storage.bring(region, storage.host);
    return storage.sound(region);
  });
  return all([unreported, moved, attempt(() => after([moved], () => storage.doubts.checkNotLost(region)))]);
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
