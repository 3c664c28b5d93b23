// Coherence. A storage is the data that related views share: a host copy, a replica on each device that has used
// it, and for each of those the bytes that are current there. Bytes that are current nowhere are undefined.
// The record changes when work is submitted; queues keep the order, and doubts keep track of how it ends.
import { AmpError } from '@tessamp/lang';
import type { CacheOwner } from './cache.js';
import type { Device, Replica } from './device.js';
import { type Doubt, Doubts, failedBytes, lostResult, settle } from './doubts.js';
import type { ByteHost, Host } from './host.js';
import type { AccessType, StorageSite } from './placement.js';
import {
  covers,
  intersect,
  intersects,
  NOTHING,
  type Ranges,
  type Runs,
  runsInPlace,
  subtract,
  union,
} from './ranges.js';
import { after, all, attempt, cannotBlock, complete, failed, isPending, type Outcome } from './task.js';
import { addTenant, claim, removeTenant, type Tenant } from './tenants.js';
import { type Place, spanIfCrowded, transfer } from './transfer.js';

/**
 * `epoch` moves whenever host access might need work again, so element access compares one number.
 * `generation` moves at `ampUninitialize`.
 */
export const clock: { epoch: number; generation: number } = { epoch: 0, generation: 0 };

/** Makes every array and view that exists unusable. */
export function retireAllStorage(): void {
  clock.generation++;
  tick();
}

function tick(): void {
  // Staying a small integer keeps the comparison cheap.
  clock.epoch = (clock.epoch + 1) | 0;
}

/** Frees the memory of an array that was never disposed. */
let abandoned: FinalizationRegistry<Replica> | undefined;

/** Bytes on their way to the host, which may yet be called off. */
interface Arrival {
  region: Ranges;
  /** An unrelated view took some of them, so whatever waits for them must fail. */
  isLost: boolean;
}

export class Storage implements CacheOwner, Tenant {
  readonly host: Host;
  readonly kind: 'hostData' | 'array' | 'sourceless';
  readonly whole: Ranges;
  readonly doubts: Doubts = new Doubts();
  replicas: readonly Replica[] = [];
  /** Where an array lives, once that is decided. */
  home: StorageSite | undefined = undefined;
  cpuAccess: AccessType = 'readWrite';
  /** The arrays and views over this storage that have not been disposed. */
  users = 0;
  wasEvicted = false;
  private readonly generation = clock.generation;
  private arrivals: readonly Arrival[] = [];
  private isTenant = false;

  constructor(host: Host, kind: Storage['kind']) {
    this.host = host;
    this.kind = kind;
    this.whole = [0, host.byteLength];
    claim(host, this.whole, this);
  }

  /** Whether the host's copy is the source, which a user may read and change directly. */
  get livesOnHost(): boolean {
    return this.kind === 'hostData' || (this.home !== undefined && !this.home.device);
  }

  /** Throws if the data cannot be used any more, and lets go of replicas on a device that was lost. */
  check(): void {
    if (this.generation !== clock.generation) {
      throw new AmpError('This array or view was made before `ampUninitialize()`. Make a new one.', 'disposed');
    }
    this.home?.device?.checkOpen();
    this.host.check();
    for (const replica of this.replicas) {
      const loss = replica.device.driver.lossOf?.(replica.memory);
      if (!loss) continue;
      this.doubts.add(this.onlyAt(replica), failed(loss));
      this.drop(replica);
    }
  }

  /** Gives an array its accelerator view, and moves what it holds there. */
  bind(site: StorageSite, access: AccessType | 'auto' = 'auto'): void {
    const granted = site.grantAccess(access);
    const { device } = site;
    if (device) {
      const replica = this.hold(device) ?? this.add(device.allocate(this.host.byteLength));
      device.cache.remove(replica);
      (abandoned ??= new FinalizationRegistry((orphan) => void orphan.free())).register(this, replica, replica);
      this.bring(this.whole, replica);
      (this.host as ByteHost).release();
      tick();
    }
    this.home = site;
    this.cpuAccess = granted;
  }

  /** The replica on a device, if there is one. It is not evicted until the device's round ends. */
  hold(device: Device): Replica | undefined {
    for (const replica of this.replicas) {
      if (replica.device !== device) continue;
      replica.usedInRound = device.round;
      return replica;
    }
    return undefined;
  }

  /** As `hold`, allocating the replica if need be. */
  replicaOn(device: Device): Replica {
    return this.hold(device) ?? this.add(device.allocate(this.host.byteLength, this));
  }

  /** Where each defined byte of a region is current. `first` is preferred, and then the host. */
  sourcesOf(region: Ranges, first: Place = this.host): [Place, Ranges][] {
    const sources: [Place, Ranges][] = [];
    for (const place of [first, this.host, ...this.replicas]) {
      const part = intersect(region, place.valid);
      if (part.length > 0) sources.push([place, part]);
      region = subtract(region, part);
    }
    return sources;
  }

  /** Starts making a region current at a place. `sound(region)` then tells when it is there. */
  bring(region: Ranges, to: Place): void {
    if (covers(to.valid, region)) return;
    const doubts = this.doubts.on(region);
    // What a failed launch left never reaches the host, so that `refresh` can go back to the old contents.
    const missing = subtract(subtract(region, to.valid), failedBytes(doubts));
    for (const [from, needed] of this.sourcesOf(missing)) {
      const span = to.device && spanIfCrowded(needed.length / 2, needed[0]!, needed.at(-1)!);
      const part = span && covers(from.valid, span) && this.doubts.on(span).length === 0 ? span : needed;
      this.doubts.add(part, this.receive(from, to, runsInPlace(part), part, doubts));
      to.valid = union(to.valid, part);
      tick();
    }
  }

  /** Moves bytes into `region` of one of this storage's places, without recording them as current. */
  receive(from: Place, to: Place, runs: Runs, region: Ranges, doubts: readonly Doubt[]): Outcome {
    if (to.device) return transfer(from, to, runs);
    const arrival = { region, isLost: false };
    const accept = (): Ranges => {
      const accepted = subtract(arrival.region, failedBytes(doubts));
      claim(this.host, accepted, this);
      return accepted;
    };
    const task = transfer(from, to, runs, { before: doubts.map((doubt) => doubt.task), accept });
    if (!task) return undefined;
    this.arrivals = [...this.arrivals, arrival];
    this.updateTenancy();
    return after([task], () => {
      this.arrivals = this.arrivals.filter((other) => other !== arrival);
      this.updateTenancy();
      task.check();
      if (arrival.isLost) throw lostResult();
    });
  }

  /** Ends when the region's contents are known to be good, and fails if they are not. What is known is thrown. */
  sound(region: Ranges): Outcome {
    return settle(this.doubts.on(region));
  }

  /** Records that a region is current only at `place`. With `replaces`, nothing of its old contents is left. */
  written(region: Ranges, place: Place, outcome: Outcome, replaces: boolean): void {
    if (replaces) this.doubts.clear(region);
    this.doubts.add(region, outcome);
    place.valid = union(place.valid, region);
    if (place !== this.host) this.host.valid = subtract(this.host.valid, region);
    for (const replica of this.replicas) if (replica !== place) replica.valid = subtract(replica.valid, region);
    claim(this.host, region, this);
    if (place !== this.host || outcome) tick();
  }

  /** Blocks until the host holds all of the region that can be had. */
  fetch(region: Ranges, remedy: string): void {
    const waitForDoubts = (): void => this.doubts.on(region).forEach(({ task }) => task.wait(remedy));
    waitForDoubts();
    if (covers(this.host.valid, region)) return;
    const wanted = subtract(region, failedBytes(this.doubts.on(region)));
    if (this.sourcesOf(wanted).some(([place]) => place.device?.canBlock === false)) throw cannotBlock(remedy);
    this.bring(region, this.host);
    waitForDoubts();
  }

  /** Blocks until the host holds the region, and throws if its contents are not good. */
  read(region: Ranges, remedy: string): void {
    this.fetch(region, remedy);
    complete(this.sound(region), remedy);
  }

  /** The host's bytes are the region's contents from now on. */
  refresh(region: Ranges): void {
    this.callOff(region);
    this.written(region, this.host, undefined, true);
  }

  /** Bytes on their way to the host still arrive, since earlier readers may be waiting for them. */
  discard(region: Ranges): void {
    if (region.length === 0) return;
    this.doubts.clear(region);
    this.host.valid = subtract(this.host.valid, region);
    tick();
    for (const replica of this.replicas) {
      replica.valid = subtract(replica.valid, region);
      const { driver } = replica.device;
      if (!driver.discard) continue;
      replica.submit([], () => {
        for (let k = 0; k < region.length; k += 2)
          driver.discard!(replica.memory, region[k]!, region[k + 1]! - region[k]!);
      });
    }
  }

  surrender(bytes: Ranges): void {
    const region = intersect(bytes, this.whole);
    const onDevices = this.replicas.reduce((set, replica) => union(set, replica.valid), NOTHING);
    const onTheWay = this.arrivals.reduce((set, arrival) => union(set, arrival.region), NOTHING);
    const results = intersect(region, union(subtract(onDevices, this.host.valid), onTheWay));
    this.doubts.lose(results);
    for (const arrival of this.arrivals) arrival.isLost ||= intersects(arrival.region, region);
    this.callOff(region);
    if (results.length > 0) tick();
    for (const replica of this.replicas) {
      replica.valid = subtract(replica.valid, region);
      if (replica.valid.length === 0 && replica.evictable) this.drop(replica);
    }
  }

  evict(replica: Replica): void {
    this.writeBack(this.onlyAt(replica));
    this.drop(replica);
  }

  /** Starts bringing a region to the host. Nobody is there to hear of a failure, so it shows when the data is read. */
  writeBack(region: Ranges): void {
    const failure = attempt(() => void this.bring(region, this.host));
    if (failure) this.doubts.add(subtract(region, this.host.valid), failure);
  }

  /** Failures of launches that had no future to report them, on the devices that hold this data. */
  takeUnreported(): Outcome {
    return all(this.replicas.map((replica) => replica.device.takeUnreported()));
  }

  /** One array or view is disposed. `isOrigin` marks the one that the others descend from. */
  release(region: Ranges, isOrigin: boolean): void {
    const isLast = --this.users === 0;
    // Sections are rarely disposed and temporaries never, so "the last view" alone would leave results behind.
    if (this.kind === 'hostData') this.writeBack(isLast ? this.whole : region);
    if (!isLast && !isOrigin) return;
    for (const replica of this.replicas) {
      abandoned?.unregister(replica);
      replica.pinned = false;
      if (isLast) this.drop(replica);
      else if (this.kind === 'hostData') this.evict(replica);
      else replica.device.cache.add(replica, this);
    }
    if (isLast && this.kind !== 'hostData') (this.host as ByteHost).release();
  }

  /** Whether the host can write the region with nothing to record. */
  isHostOnly(region: Ranges): boolean {
    return (
      !isPending(this.host.tail) &&
      covers(this.host.valid, region) &&
      !this.replicas.some((replica) => intersects(replica.valid, region))
    );
  }

  private onlyAt(replica: Replica): Ranges {
    const elsewhere = [this.host, ...this.replicas.filter((other) => other !== replica)];
    return elsewhere.reduce((bytes, place) => subtract(bytes, place.valid), replica.valid);
  }

  private callOff(region: Ranges): void {
    for (const arrival of this.arrivals) arrival.region = subtract(arrival.region, region);
  }

  private add(replica: Replica): Replica {
    this.replicas = [...this.replicas, replica];
    this.updateTenancy();
    return replica;
  }

  private drop(replica: Replica): void {
    this.replicas = this.replicas.filter((other) => other !== replica);
    this.updateTenancy();
    abandoned?.unregister(replica);
    replica.free();
  }

  private updateTenancy(): void {
    const isTenant = this.replicas.length > 0 || this.arrivals.length > 0;
    if (isTenant !== this.isTenant) (isTenant ? addTenant : removeTenant)(this);
    this.isTenant = isTenant;
  }
}
