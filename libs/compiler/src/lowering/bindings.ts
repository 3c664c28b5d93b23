// A kernel's interface: the parameters, views and buffers that its lowered code really uses.
import { type GlobalBuffer, type ReadParameter, type ScalarType, temp, type Temp } from '@tessamp/ir';
import type { ViewLayout } from '@tessamp/lang/internal';
import type { CapturedBuffer, Root } from '../frontend/graph.js';
import type { CaptureRecorder, Slot } from '../frontend/recorder.js';

export interface BoundParameter {
  readonly name: string;
  readonly type: ScalarType;
  readonly slot: Slot;
}

export interface BoundView extends CapturedBuffer {
  readonly name: string;
  readonly buffer: GlobalBuffer;
}

export class Bindings {
  readonly parameters: BoundParameter[] = [];
  /** Reads each parameter once, at the top of the kernel. */
  readonly prologue: ReadParameter[] = [];
  readonly views: BoundView[] = [];
  readonly buffers: GlobalBuffer[] = [];
  readonly #recorder: CaptureRecorder;
  readonly #temps = new Map<string, Temp>();

  constructor(recorder: CaptureRecorder) {
    this.#recorder = recorder;
  }

  parameter(slot: Slot, type: ScalarType, name: string): Temp {
    let result = this.#temps.get(slot + type);
    if (!result) {
      this.#temps.set(slot + type, (result = temp(type)));
      this.prologue.push({ kind: 'parameter', result, index: this.parameters.push({ name, type, slot }) - 1 });
    }
    return result;
  }

  /** The index of a captured view. Which views share storage is guarded, so different buffers never alias. */
  view({ name }: Root, captured: CapturedBuffer): number {
    const known = this.views.findIndex(({ slot }) => slot === captured.slot);
    if (known >= 0) return known;
    const earlier = this.views.map(({ layout }) => layout);
    const alias = this.#recorder.pin<number>(
      this.#recorder.derive(`alias ${captured.layout}`, findAlias(captured.layout, earlier)),
    );
    if (alias < 0) this.buffers.push({ space: 'global', binding: this.buffers.length });
    return this.views.push({ ...captured, name, buffer: this.views[alias]?.buffer ?? this.buffers.at(-1)! }) - 1;
  }
}

function findAlias(layout: Slot, earlier: readonly Slot[]): (values: unknown[]) => number {
  return (values) => {
    const { storage } = values[layout] as ViewLayout;
    for (let k = 0; k < earlier.length; k++) if ((values[earlier[k]!] as ViewLayout).storage === storage) return k;
    return -1;
  };
}
