// The inputs of every workload, from one linear congruential generator that the native peers share.

export class Inputs {
  private state = 1;

  word(): number {
    return (this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0);
  }

  /** Uniform in `[low, low + span)`, in 2^24 steps. */
  floats(length: number, low: number = 0, span: number = 1): Float32Array {
    const values = new Float32Array(length);
    for (let i = 0; i < length; i++) values[i] = low + span * ((this.word() >>> 8) / 2 ** 24);
    return values;
  }

  /** The top `bits` bits of each draw. */
  words(length: number, bits: number = 32): Uint32Array {
    const values = new Uint32Array(length);
    for (let i = 0; i < length; i++) values[i] = this.word() >>> (32 - bits);
    return values;
  }
}
