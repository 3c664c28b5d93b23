// The C source of the thread pool. It follows system-source.ts in one file.
//
// A launch has seats, numbered from 0, and each seat has a frame and a range of chunks. In a blocking launch the
// calling thread takes seat 0. A thread runs its own range and then helps with the others', so repeated launches find
// their data in the same core's cache, and a worker may come late, or never.
import { CONTROL, FRAME, MAX_THREADS, REGIONS, SIGNAL } from '@tessamp/simd';

/** A job is an array of doubles, which hold any address exactly. These are followed by its regions, and its copies. */
export const JOB_FIELDS = [
  'frames',
  'frameBytes',
  'bindings',
  'regionBytes',
  'regionCount',
  'copies',
  'copiesBytes',
  'copyCount',
] as const;

/** How a copy is merged: the word that it starts with, and the operation on unsigned `a` and `b`. */
export const MERGES = {
  add: ['0', 'a + b'],
  and: ['~0u', 'a & b'],
  or: ['0', 'a | b'],
  xor: ['0', 'a ^ b'],
  'min u32': ['~0u', 'a < b ? a : b'],
  'max u32': ['0', 'a > b ? a : b'],
  'min i32': ['0x7fffffff', '(int)a < (int)b ? a : b'],
  'max i32': ['0x80000000', '(int)a > (int)b ? a : b'],
} as const;

/** Milliseconds of work that justify calling in one more thread. Waking one that sleeps costs the caller half that. */
const WORTH_WAKING = 0.01;
/** Milliseconds of spinning before sleep. A worker's bridges launches in a loop, and the caller's a last chunk. */
const WORKER_SPIN = 0.1;
const CALLER_SPIN = 0.25;
/** A copy is shared in chunks of this size, once it has `LEAST_COPY_CHUNKS` for each thread. */
const COPY_CHUNK_BYTES = 2 ** 17;
const LEAST_COPY_CHUNKS = 4;
/** The default is 128 KiB with musl and 512 KiB on macOS. A kernel's arrays are in its frame, but its spills are not. */
const STACK_BYTES = 8 * 2 ** 20;

export function poolSource(): string {
  const merges = Object.values(MERGES);
  return `
#include <pthread.h>
#include <sched.h>

#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)
#define ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST)
#define OWN_LINE __attribute__((aligned(128)))
#define POINTER(number) ((char *)(size_t)(number))

#if defined __x86_64__
#define RELAX() __builtin_ia32_pause()
#elif defined __aarch64__
#define RELAX() __asm__ volatile("isb")
#else
#define RELAX()
#endif

#ifdef __APPLE__
#define SLEEP_CLOCK CLOCK_REALTIME
#define pthread_condattr_setclock(attributes, clock)
#else
#define SLEEP_CLOCK CLOCK_MONOTONIC
#endif

typedef void kernel(void *control, void *frame, unsigned thread, void *region, unsigned chunk);
struct region { double run, chunksToEnd; };
struct copy { double binding, offset, words, merge; };
struct job { double ${JOB_FIELDS.join(', ')}; struct region regions[]; };

/* A word that one thread waits on. */
struct signal { unsigned word, asleep; pthread_mutex_t mutex; pthread_cond_t changed; } OWN_LINE;
struct seat { unsigned next, end, taken; double milliseconds; } OWN_LINE;
struct worker { struct signal invited; struct pool *pool; pthread_t thread; };

/* Added to the count of members while workers may join. */
#define OPEN 0x10000u

struct pool {
  char *control;
  /* With no job, the chunks are those of the transfer. */
  struct job *job;
  struct { char *to; const char *from; size_t bytes; } transfer;
  unsigned started, seatCount, inBackground, closing;
  int doorbell;
  /* The processor that the calling thread, and then each worker, last ran on. */
  int processors[${MAX_THREADS + 1}] OWN_LINE;
  struct signal members;
  struct seat seats[${MAX_THREADS}];
  struct worker workers[${MAX_THREADS}];
};

static void create_signal(struct signal *signal) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, SLEEP_CLOCK);
  pthread_cond_init(&signal->changed, &attributes);
  pthread_mutex_init(&signal->mutex, 0);
}

/* Call it after changing the word. */
static void wake(struct signal *signal) {
  if (!LOAD(&signal->asleep)) return;
  pthread_mutex_lock(&signal->mutex);
  pthread_mutex_unlock(&signal->mutex);
  pthread_cond_signal(&signal->changed);
}

/* Says whether the word took the value within that many milliseconds. */
static int await(struct signal *signal, unsigned value, double spin, double milliseconds) {
  if (LOAD(&signal->word) == value) return 1;
  double start = now();
  while (now() - start < (spin < milliseconds ? spin : milliseconds)) {
    for (int k = 0; k < 16; k++) {
      if (LOAD(&signal->word) == value) return 1;
      RELAX();
    }
  }
  pthread_mutex_lock(&signal->mutex);
  STORE(&signal->asleep, 1);
  for (double left; LOAD(&signal->word) != value && (left = start + milliseconds - now()) > 0;) {
    struct timespec time;
    clock_gettime(SLEEP_CLOCK, &time);
    long long nanoseconds = time.tv_nsec + (long long)((left < 1e9 ? left : 1e9) * 1e6);
    time.tv_sec += nanoseconds / 1000000000;
    time.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(&signal->changed, &signal->mutex, &time);
  }
  STORE(&signal->asleep, 0);
  pthread_mutex_unlock(&signal->mutex);
  return LOAD(&signal->word) == value;
}

static unsigned *stop_word(struct pool *pool) { return (unsigned *)(pool->control + ${CONTROL.signal}); }
static int is_stopped(struct pool *pool) { return LOAD(stop_word(pool)) == ${SIGNAL.stop}; }
static unsigned chunk_count(struct job *job) { return job->regions[(int)job->regionCount - 1].chunksToEnd; }
static char *frame_of(struct job *job, unsigned seat) { return POINTER(job->frames + seat * job->frameBytes); }
static unsigned **bindings_of(struct job *job, unsigned seat) { return (unsigned **)(frame_of(job, seat) + ${FRAME.buffers}); }
static struct copy *copies_of(struct job *job) { return (struct copy *)(job->regions + (int)job->regionCount); }

static void run_chunk(struct pool *pool, struct job *job, unsigned seat, unsigned chunk) {
  unsigned at = 0, first = 0;
  while (chunk >= job->regions[at].chunksToEnd) first = job->regions[at++].chunksToEnd;
  char *region = pool->control + ${REGIONS.start} + at * (unsigned)job->regionBytes;
  ((kernel *)(size_t)job->regions[at].run)(pool->control, frame_of(job, seat), seat, region, chunk - first);
}

/* The host writes only seat 0's frame, and that seat updates the buffers of which the others have copies. */
static void furnish(struct job *job, unsigned seat) {
  static const unsigned identities[] = { ${merges.map(([identity]) => identity).join(', ')} };
  memcpy(frame_of(job, seat) + ${FRAME.tables}, frame_of(job, 0) + ${FRAME.tables}, sizeof(void *));
  memcpy(bindings_of(job, seat), bindings_of(job, 0), (size_t)job->bindings * sizeof(void *));
  for (struct copy *copy = copies_of(job); copy < copies_of(job) + (int)job->copyCount; copy++) {
    unsigned *words = (unsigned *)POINTER(job->copies + (seat - 1) * job->copiesBytes + copy->offset);
    unsigned identity = identities[(int)copy->merge];
    bindings_of(job, seat)[(int)copy->binding] = words;
    for (size_t k = 0, count = copy->words; k < count; k++) words[k] = identity;
  }
}

static void merge_copies(struct job *job, unsigned seat) {
  for (struct copy *copy = copies_of(job); copy < copies_of(job) + (int)job->copyCount; copy++) {
    unsigned *into = bindings_of(job, 0)[(int)copy->binding], *from = bindings_of(job, seat)[(int)copy->binding];
    size_t count = copy->words;
#define MERGE(result) for (size_t k = 0; k < count; k++) { unsigned a = into[k], b = from[k]; into[k] = result; }
    switch ((int)copy->merge) {
${merges.map(([, result], k) => `      case ${k}: MERGE(${result}) break;`).join('\n')}
    }
  }
}

static void transfer_chunk(struct pool *pool, size_t chunk) {
  size_t start = chunk * ${COPY_CHUNK_BYTES}, left = pool->transfer.bytes - start;
  memcpy(pool->transfer.to + start, pool->transfer.from + start, left < ${COPY_CHUNK_BYTES} ? left : ${COPY_CHUNK_BYTES});
}

/* Returns when no chunk is left to start. */
static void work(struct pool *pool, unsigned seat) {
  double start = now();
  struct seat *own = pool->seats + seat;
  for (unsigned k = 0; k < pool->seatCount; k++) {
    struct seat *range = pool->seats + (seat + k) % pool->seatCount;
    for (unsigned chunk; LOAD(&range->next) < range->end && (chunk = ADD(&range->next, 1)) < range->end;) {
      if (!pool->job) {
        transfer_chunk(pool, chunk);
        continue;
      }
      if (is_stopped(pool)) break;
      if (!own->taken && seat > 0) furnish(pool->job, seat);
      own->taken = 1;
      run_chunk(pool, pool->job, seat, chunk);
    }
  }
  own->milliseconds = now() - start;
  __atomic_fetch_and(&pool->members.word, ~OPEN, __ATOMIC_SEQ_CST);
}

static unsigned seat_of(struct pool *pool, unsigned worker) { return worker + !pool->inBackground; }

static void invite(struct pool *pool, unsigned worker) {
  STORE(&pool->workers[worker].invited.word, 1);
  wake(&pool->workers[worker].invited);
}

#ifdef __linux__
static int note_processor(struct pool *pool, unsigned at, int processor) {
  if (LOAD(pool->processors + at) != processor) STORE(pool->processors + at, processor);
  return processor;
}

/*
 * After a busy spell Linux stops looking for an idle processor when it wakes a thread, and leaves it on the waker's.
 * Two threads then take as long as one, for up to a second. So a worker that shares a processor moves off it. It is
 * never left pinned, since another program may want that processor.
 */
static void spread_out(struct pool *pool, unsigned worker) {
  int own = note_processor(pool, worker + 1, sched_getcpu()), isShared = 0;
  for (unsigned k = 0; k <= worker; k++) isShared |= LOAD(pool->processors + k) == own;
  cpu_set_t allowed, vacant;
  if (!isShared || sched_getaffinity(0, sizeof allowed, &allowed)) return;
  vacant = allowed;
  for (unsigned k = 0; k <= worker; k++) {
    size_t processor = LOAD(pool->processors + k);
    if (processor < CPU_SETSIZE) CPU_CLR(processor, &vacant);
  }
  if (CPU_COUNT(&vacant) == 0 || sched_setaffinity(0, sizeof vacant, &vacant)) return;
  note_processor(pool, worker + 1, sched_getcpu());
  sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
#define note_processor(pool, at, processor)
#define spread_out(pool, worker)
#endif

static int join(struct pool *pool) {
  for (unsigned members = LOAD(&pool->members.word); members & OPEN;)
    if (__atomic_compare_exchange_n(&pool->members.word, &members, members + 1, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return 1;
  return 0;
}

/* An invitation may be left from an earlier launch, so a worker reads nothing about this one until it has joined. */
static void *serve(void *argument) {
  struct worker *self = argument;
  struct pool *pool = self->pool;
  unsigned number = self - pool->workers, inBackground = 0;
  for (;;) {
    /* After a background launch, the event loop's thread needs a processor. */
    await(&self->invited, 1, inBackground ? 0 : ${WORKER_SPIN}, __builtin_inf());
    STORE(&self->invited.word, 0);
    if (LOAD(&pool->closing)) return 0;
    spread_out(pool, number);
    if (!join(pool)) continue;
    /* Each invites two more, so that no thread makes many system calls. */
    for (unsigned next = 2 * number + 1; next <= 2 * number + 2; next++)
      if (seat_of(pool, next) < pool->seatCount) invite(pool, next);
    if (seat_of(pool, number) < pool->seatCount) work(pool, seat_of(pool, number));
    inBackground = pool->inBackground;
    if (ADD(&pool->members.word, -1) != 1) continue;
    wake(&pool->members);
    int doorbell = LOAD(&pool->doorbell);
    if (inBackground && doorbell >= 0) write(doorbell, "", 1);
  }
}

/* Starts workers until there are that many or the system refuses, and says how many of those there are. */
static unsigned start_workers(struct pool *pool, unsigned count) {
  if (pool->started >= count) return count;
  pthread_attr_t attributes;
  sigset_t blocked, before;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, ${STACK_BYTES});
  /* Signals are Node's business, apart from a fault of the thread itself. */
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (; pool->started < count; pool->started++) {
    struct worker *worker = pool->workers + pool->started;
    worker->pool = pool;
    create_signal(&worker->invited);
    if (pthread_create(&worker->thread, &attributes, serve, worker)) break;
  }
  pthread_sigmask(SIG_SETMASK, &before, 0);
  pthread_attr_destroy(&attributes);
  return pool->started;
}

/* Shares out the chunks from the first up to the end. */
static void open_launch(struct pool *pool, struct job *job, unsigned first, unsigned end, unsigned seatCount, unsigned inBackground) {
  unsigned long long count = end - first;
  pool->job = job;
  pool->seatCount = seatCount;
  pool->inBackground = inBackground;
  for (unsigned k = 0; k < seatCount; k++)
    pool->seats[k] = (struct seat){ first + count * k / seatCount, first + count * (k + 1) / seatCount };
  note_processor(pool, 0, inBackground ? -1 : sched_getcpu());
  STORE(&pool->members.word, OPEN);
  invite(pool, 0);
}

static double close_launch(struct pool *pool) {
  double spent = 0;
  for (unsigned k = 0; k < pool->seatCount; k++) {
    if (k > 0 && pool->seats[k].taken) merge_copies(pool->job, k);
    spent += pool->seats[k].milliseconds;
  }
  pool->seatCount = 0;
  return spent;
}

void tessamp_run_briefly(struct pool *pool, struct job *job) {
  for (unsigned chunk = 0; chunk < chunk_count(job) && !is_stopped(pool); chunk++) run_chunk(pool, job, 0, chunk);
}

/*
 * Runs a launch to its end, on at most that many threads, and gives the milliseconds that they spent in all.
 * "left" is the host's estimate of that, and the clock corrects it after each chunk.
 */
double tessamp_run(struct pool *pool, struct job *job, unsigned threads, double left) {
  double start = now();
  for (unsigned chunk = 0, count = chunk_count(job); chunk < count && !is_stopped(pool); chunk++) {
    if (threads > count - chunk) threads = count - chunk;
    if (threads > 1 && chunk > 0) left = (now() - start) / chunk * (count - chunk);
    double worth = left / ${WORTH_WAKING};
    unsigned helpers = start_workers(pool, worth < threads - 1 ? worth : threads - 1);
    if (helpers > 0) {
      double alone = now() - start;
      open_launch(pool, job, chunk, count, helpers + 1, 0);
      work(pool, 0);
      await(&pool->members, 0, ${CALLER_SPIN}, __builtin_inf());
      return alone + close_launch(pool);
    }
    run_chunk(pool, job, 0, chunk);
  }
  return now() - start;
}

/* As memmove. One core cannot use all of the memory's bandwidth, so the workers help unless they have a launch. */
void tessamp_copy(struct pool *pool, unsigned threads, char *to, const char *from, size_t bytes) {
  size_t chunks = (bytes + ${COPY_CHUNK_BYTES - 1}) / ${COPY_CHUNK_BYTES}, worth = chunks / ${LEAST_COPY_CHUNKS};
  int areApart = (size_t)to - (size_t)from >= bytes && (size_t)from - (size_t)to >= bytes;
  if (threads > worth) threads = worth;
  unsigned helpers = threads > 1 && areApart && pool->seatCount == 0 ? start_workers(pool, threads - 1) : 0;
  if (helpers == 0) return (void)memmove(to, from, bytes);
  pool->transfer.to = to;
  pool->transfer.from = from;
  pool->transfer.bytes = bytes;
  open_launch(pool, 0, 0, chunks, helpers + 1, 0);
  work(pool, 0);
  await(&pool->members, 0, ${CALLER_SPIN}, __builtin_inf());
  close_launch(pool);
}

/* Starts a launch on workers alone, and says whether there are any. */
int tessamp_start(struct pool *pool, struct job *job, unsigned threads) {
  unsigned seatCount = start_workers(pool, threads < chunk_count(job) ? threads : chunk_count(job));
  if (seatCount > 0) open_launch(pool, job, 0, chunk_count(job), seatCount, 1);
  return seatCount > 0;
}

/* As tessamp_run gives, or -1 if the launch did not end in time. It does not spin, since the workers need every core. */
double tessamp_wait(struct pool *pool, double milliseconds) {
  return await(&pool->members, 0, 0, milliseconds) ? close_launch(pool) : -1;
}

/* Gives a descriptor that becomes readable when a background launch ends, or -1. The host closes it. */
int tessamp_doorbell(struct pool *pool) {
  int ends[2];
  if (pipe(ends)) return -1;
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  STORE(&pool->doorbell, ends[1]);
  return ends[0];
}

/*
 * A worker thread of Node's can be terminated at any time, and its memory and libraries go with it. Only a Node-API
 * hook runs early enough to stop a launch first, so this library is an addon as well.
 */
int napi_add_env_cleanup_hook(void *environment, void (*hook)(void *), void *argument);
int napi_remove_env_cleanup_hook(void *environment, void (*hook)(void *), void *argument);
static __thread void *environment;

void *napi_register_module_v1(void *given, void *exports) {
  environment = given;
  return exports;
}

static void destroy(void *argument) {
  struct pool *pool = argument;
  STORE(stop_word(pool), ${SIGNAL.stop});
  STORE(&pool->closing, 1);
  for (unsigned k = 0; k < pool->started; k++) invite(pool, k);
  for (unsigned k = 0; k < pool->started; k++) pthread_join(pool->workers[k].thread, 0);
  if (pool->doorbell >= 0) close(pool->doorbell);
  munmap(pool, sizeof *pool);
}

struct pool *tessamp_create(char *control) {
  struct pool *pool = mmap(0, sizeof *pool, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (pool == MAP_FAILED) return 0;
  pool->control = control;
  pool->doorbell = -1;
  create_signal(&pool->members);
  napi_add_env_cleanup_hook(environment, destroy, pool);
  return pool;
}

void tessamp_destroy(struct pool *pool) {
  napi_remove_env_cleanup_hook(environment, destroy, pool);
  destroy(pool);
}
`;
}
