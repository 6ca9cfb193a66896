// launch WAY PROGRAM ARGUMENT: starts a program in a way that a shell cannot. If the call returns, this
// prints the name of its errno.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WAY(name) if (strcmp(argv[1], name) == 0)

// Static, so that their addresses fit in 32 bits.
static char path[4096], argument[4096];
static char *args[] = {path, argument, NULL};

static void *exec_in_thread(void *unused) {
    execv(path, args);
    return (void *)(intptr_t)errno;
}

// Flips a byte between two values for ever.
static void *swap(void *byte) {
    for (;;) *(volatile char *)byte ^= 'a' ^ 'b';
}

static void ignore(int signal) {}

#ifdef __x86_64__
static uint32_t short_args[3];

static void call_i386(long number, long first, long second, long third) {
    long result;
    __asm__ volatile("int $0x80" : "=a"(result) : "a"(number), "b"(first), "c"(second), "d"(third), "S"(0L), "D"(0L)
                     : "memory", "r8", "r9", "r10", "r11");
    errno = -(int)result;
}
#endif

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    snprintf(path, sizeof path, "%s", argv[2]);
    snprintf(argument, sizeof argument, "%s", argv[3]);
    char line[9000];

    WAY("execve") execv(path, args);
    WAY("system") {
        snprintf(line, sizeof line, "%s %s", path, argument);
        return system(line) != 0;
    }
    WAY("spawn") {
        pid_t child;
        if ((errno = posix_spawn(&child, path, NULL, NULL, args, NULL)) == 0) return wait(NULL) != child;
    }
    WAY("thread") {
        pthread_t thread;
        void *error;
        pthread_create(&thread, NULL, exec_in_thread, NULL);
        pthread_join(thread, &error);
        errno = (intptr_t)error;
    }
    WAY("execveat") syscall(SYS_execveat, open("/", O_PATH), path + 1, args, NULL, 0);
    WAY("empty-path") syscall(SYS_execveat, open(path, O_PATH), "", args, NULL, AT_EMPTY_PATH);
    WAY("memfd") {
        int copy = memfd_create("copy", 0);
        sendfile(copy, open(path, O_RDONLY), NULL, 1 << 30);
        syscall(SYS_execveat, copy, "", args, NULL, AT_EMPTY_PATH);
    }
    WAY("chroot") {
        if (geteuid() == 0 || unshare(CLONE_NEWUSER) == 0)
            if (chroot("jail") == 0 && chdir("/") == 0) execv(path, args);
    }
    WAY("twice") {
        putenv(strcpy(line, "TWICE=1"));
        strcpy(line, argument);
        execv(path, args);
    }
    WAY("swap-path") {
        pthread_create(&(pthread_t){0}, NULL, swap, path + 2);
        execv(path, (char *[]){"name", argument, NULL});
    }
    WAY("swap-argument") {
        pthread_create(&(pthread_t){0}, NULL, swap, argument + 1);
        execv(path, args);
    }
    WAY("storm") {
        // Without SA_RESTART, as in zsh. The timer ends with the exec.
        sigaction(SIGWINCH, &(struct sigaction){.sa_handler = ignore}, NULL);
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGWINCH}, &timer);
        timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 10000}}, NULL);
        execv(path, args);
    }
    WAY("unreadable") {
        prctl(PR_SET_DUMPABLE, 0);
        execv(path, args);
    }
    WAY("bad-pointer") syscall(SYS_execve, path, (char *[]){path, (char *)8, NULL}, NULL);
    WAY("no-argv") syscall(SYS_execve, path, NULL, NULL);
    WAY("too-long") {
        static char word[100000], *words[100];
        memset(word, 'x', sizeof word - 1);
        for (int index = 0; index < 99; index++) words[index] = word;
        execv(path, words);
    }
#ifdef __x86_64__
    short_args[0] = (uintptr_t)path;
    short_args[1] = (uintptr_t)argument;
    WAY("i386") call_i386(11, (long)path, (long)short_args, 0);
    WAY("i386-execveat") call_i386(358, AT_FDCWD, (long)path, (long)short_args);
    WAY("i386-decoy") {
        // The whole register points to a harmless path. The kernel reads only its lower half.
        uintptr_t decoy = (uintptr_t)path + (1UL << 32);
        mmap((void *)(decoy & ~4095UL), 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        strcpy((char *)decoy, "/bin/true");
        call_i386(11, decoy, (long)short_args, 0);
    }
    WAY("x32") syscall(0x40000000 | 520, path, short_args, NULL);
    WAY("x32-execveat") syscall(0x40000000 | 545, AT_FDCWD, path, short_args, NULL, 0);
#endif
    puts(strerrorname_np(errno));
    return 1;
}
