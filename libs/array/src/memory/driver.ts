// What coherence needs of a back end. The runtime's `Backend` has all of it, and documents each method.

/** Direct access to a device's memory, until `end` is called. */
export interface Loan {
  readonly bytes: Uint8Array;
  end(): void;
}

export interface Driver {
  readonly capabilities: {
    readonly devicePath: string;
    readonly canBlock: boolean;
    readonly maxAllocationBytes: number;
    readonly cacheBytes: number;
  };
  allocate(bytes: number): unknown;
  free(memory: unknown): void;
  write(memory: unknown, offset: number, source: Uint8Array): void;
  read(memory: unknown, offset: number, destination: Uint8Array): void | Promise<void>;
  copy?(source: unknown, sourceOffset: number, destination: unknown, destinationOffset: number, bytes: number): void;
  clear?(memory: unknown, offset: number, bytes: number): void;
  discard?(memory: unknown, offset: number, bytes: number): void;
  lend?(memory: unknown): Loan | undefined;
  borrow?(buffer: ArrayBufferLike, byteOffset: number, byteLength: number): unknown;
  lossOf?(memory: unknown): Error | undefined;
}
