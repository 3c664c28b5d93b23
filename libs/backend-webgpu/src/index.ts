/// <reference types="@webgpu/types" preserve="true" />
export { webgpuAccelerator, type WebgpuOptions } from './accelerator.js';
