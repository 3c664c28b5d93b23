// Finds out which accelerators this browser has, and what really runs each.
import { type Accelerator, openAccelerator } from 'tessamp';
import { ACCELERATORS, type Device, type Task } from '../messages.js';

export function deviceOf({ description, devicePath, isDebug, isEmulated }: Accelerator): Device {
  if (isDebug) return { description, kind: 'checker' };
  if (devicePath === 'wasm' || description.endsWith('on the CPU')) return { description, kind: 'CPU' };
  return { description, kind: isEmulated ? 'software driver' : 'GPU' };
}

export const probe: Task<'probe'> = async (_, emit) => {
  const attempts = ACCELERATORS.map((name) =>
    openAccelerator(name).then(
      (accelerator) => emit({ name, device: deviceOf(accelerator) }),
      (error: Error) => emit({ name, reason: error.message }),
    ),
  );
  await Promise.all(attempts);
  return undefined;
};
