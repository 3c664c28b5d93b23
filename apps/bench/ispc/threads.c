/* Shares the slices of one workload of workloads.ispc among all cores. */

int slices(void);

void run_slices(void (*workload)(void **, void *, int), void **inputs, void *output) {
  int count = slices();
#pragma omp parallel for schedule(dynamic)
  for (int slice = 0; slice < count; slice++) workload(inputs, output, slice);
}
