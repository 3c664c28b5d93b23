// Hand-written WGSL for four standard workloads: constant sizes, no bounds checks, and every object made once.
/// <reference types="@webgpu/types" />
import type { TypedArray } from 'tessamp';
import type { Job } from '../workload.js';

interface HandWritten {
  readonly code: string;
  readonly groups: readonly [number, number?];
  /** The kernel adds to its output, so clearing that is part of the job. */
  readonly clears?: boolean;
}

export const HAND_WRITTEN: Readonly<Record<string, HandWritten>> = {
  saxpy: {
    groups: [2 ** 22 / 256],
    code: `
      @group(0) @binding(0) var<storage, read> x: array<f32>;
      @group(0) @binding(1) var<storage, read> y: array<f32>;
      @group(0) @binding(2) var<storage, read_write> out: array<f32>;
      @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        out[id.x] = 2.5 * x[id.x] + y[id.x];
      }`,
  },
  matmul_tiled: {
    groups: [512 / 16, 512 / 16],
    code: `
      @group(0) @binding(0) var<storage, read> a: array<f32>;
      @group(0) @binding(1) var<storage, read> b: array<f32>;
      @group(0) @binding(2) var<storage, read_write> c: array<f32>;
      var<workgroup> blockA: array<f32, 256>;
      var<workgroup> blockB: array<f32, 256>;
      @compute @workgroup_size(16, 16)
      fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
        var sum = 0f;
        for (var block = 0u; block < 32u; block++) {
          blockA[local.y * 16 + local.x] = a[id.y * 512 + block * 16 + local.x];
          blockB[local.y * 16 + local.x] = b[(block * 16 + local.y) * 512 + id.x];
          workgroupBarrier();
          for (var k = 0u; k < 16u; k++) { sum += blockA[local.y * 16 + k] * blockB[k * 16 + local.x]; }
          workgroupBarrier();
        }
        c[id.y * 512 + id.x] = sum;
      }`,
  },
  reduce: {
    groups: [2 ** 22 / 256],
    code: `
      @group(0) @binding(0) var<storage, read> values: array<f32>;
      @group(0) @binding(1) var<storage, read_write> sums: array<f32>;
      var<workgroup> parts: array<f32, 256>;
      @compute @workgroup_size(256)
      fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) local: u32) {
        parts[local] = values[tile.x * 256 + local];
        workgroupBarrier();
        for (var stride = 128u; stride > 0; stride >>= 1) {
          if local < stride { parts[local] += parts[local + stride]; }
          workgroupBarrier();
        }
        if local == 0 { sums[tile.x] = parts[0]; }
      }`,
  },
  histogram_tiled: {
    groups: [2 ** 22 / 16_384],
    clears: true,
    code: `
      @group(0) @binding(0) var<storage, read> values: array<u32>;
      @group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
      var<workgroup> bins: array<atomic<u32>, 256>;
      @compute @workgroup_size(256)
      fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) local: u32) {
        for (var k = 0u; k < 64u; k++) { atomicAdd(&bins[values[tile.x * 16384 + k * 256 + local]], 1u); }
        workgroupBarrier();
        atomicAdd(&counts[local], atomicLoad(&bins[local]));
      }`,
  },
};

// `GPUBufferUsage` and `GPUMapMode` are no globals in Node.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

export interface Prepared {
  /** Submits `launches` of the kernel together, and waits for them. */
  run(launches: number): Promise<unknown>;
  result(): Promise<TypedArray>;
  close(): void;
}

export function prepareHandWritten(device: GPUDevice, { code, groups, clears }: HandWritten, job: Job): Prepared {
  const buffers = [...job.inputs, job.output].map((operand) => {
    const data = operand.data();
    const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  });
  const output = buffers.at(-1)!;
  const result = job.output.data().slice();
  const readback = device.createBuffer({ size: output.size, usage: MAP_READ | COPY_DST });
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  function encodePass(encoder: GPUCommandEncoder, launches: number): void {
    if (clears) encoder.clearBuffer(output);
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    for (let k = 0; k < launches; k++) pass.dispatchWorkgroups(groups[0], groups[1] ?? 1);
    pass.end();
  }

  return {
    run(launches) {
      const encoder = device.createCommandEncoder();
      if (clears) for (let k = 0; k < launches; k++) encodePass(encoder, 1);
      else encodePass(encoder, launches);
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    },
    async result() {
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(output, 0, readback, 0, output.size);
      device.queue.submit([encoder.finish()]);
      await readback.mapAsync(MAP_READ);
      new Uint8Array(result.buffer).set(new Uint8Array(readback.getMappedRange()));
      return result;
    },
    close: () => [...buffers, readback].forEach((buffer) => buffer.destroy()),
  };
}
