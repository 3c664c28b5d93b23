// Plumbing between tessamp's packages. It may change in any release.
export { setAlarm } from './alarms.js';
export type { ElementRef } from './containers.js';
export { layoutOf, overlap } from './copy.js';
export { Device, type Queue, type Replica, type TransferCounts, zeroCounts } from './device.js';
export { futureOf } from './future.js';
export { bytesOf } from './host.js';
export type { Layout } from './layout.js';
export { checkAccessType, provideHostView, siteOf, type StorageSite } from './placement.js';
export { retireAllStorage } from './storage.js';
export { pin } from './synchronize.js';
export { after, all, attempt, complete, isPending, type Outcome, promiseOf, Task } from './task.js';
