/// <reference types="@webgpu/types" preserve="true" />
export { gpuBufferOf, type GpuBufferRange, webgpuAccelerator, type WebgpuOptions } from './accelerator.js';
export { gpuTextureOf } from './textures.js';
