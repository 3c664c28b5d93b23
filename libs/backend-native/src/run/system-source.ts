// The C source of the system calls that Node does not offer: running a compiler, and advice about memory.
//
// Node starts a program with `fork`, whose cost grows with the process's memory and which makes every page fault on its
// next write. Nor can it block on a program that it started in the background. `posix_spawn` has neither problem.

export const SYSTEM_SOURCE: string = `
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In milliseconds. */
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
}

/* Gives the process's id, or a negated error number. It leads a new group, so that its children can be killed too. */
int tessamp_spawn(char **arguments, char **environment, const char *log) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  pid_t pid;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, 1, 2);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  int error = posix_spawn(&pid, arguments[0], &files, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error ? -error : pid;
}

/* Gives the exit status, or 256 plus the signal that ended the process, or -1 if it is still running. */
int tessamp_reap(int pid, double milliseconds) {
  for (double deadline = now() + milliseconds;; usleep(500)) {
    int status, found = waitpid(pid, &status, WNOHANG);
    if (found) return found < 0 ? 255 : WIFSIGNALED(status) ? 256 + WTERMSIG(status) : WEXITSTATUS(status);
    if (now() >= deadline) return -1;
  }
}

void tessamp_kill(int pid) {
  kill(-pid, SIGKILL);
  tessamp_reap(pid, 1000);
}

void tessamp_clear(void *start, size_t bytes) { memset(start, 0, bytes); }

/* Only for the pages that lie wholly in the range. */
static void advise(size_t start, size_t bytes, int advice) {
  size_t page = sysconf(_SC_PAGESIZE), from = (start + page - 1) & -page, to = (start + bytes) & -page;
  if (from < to) madvise((void *)from, to - from, advice);
}

void tessamp_prefer_huge_pages(size_t start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  advise(start, bytes, MADV_HUGEPAGE);
#endif
}

void tessamp_drop_pages(size_t start, size_t bytes) { advise(start, bytes, MADV_DONTNEED); }
`;
