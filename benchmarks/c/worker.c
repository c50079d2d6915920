/* A bot that does a fixed amount of work for each move, and opens closed cells in reading order.
 *
 * usage: worker STEPS [TRICK]
 *
 * A trick is a way to try to hide that work from the clock. Those that wait do so by yielding, which
 * Linux counts as waiting for a core.
 *
 *   sleep     it also sleeps for 100 µs
 *   threads   four threads share the work
 *   child     one child process does all of it
 *   fork      a new child does it for each move
 *   ahead     it does the next move's work before it reads the reply to this one
 *   chatter   it sends an idle request first, and works while the seat has that
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

static int seat, orders[2], answers[2];
static long steps;
static const char *trick = "";
static char reply[65536];

static int plays(const char *name) { return !strcmp(trick, name); }

static void work(long count) {
    unsigned long value = 1;
    while (count--) {
        value = value * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

static void *help(void *share) {
    for (char byte; read(orders[0], &byte, 1) > 0; send(answers[1], &byte, 1, 0)) work((long)share);
    return NULL;
}

static void hand_out(int helpers) {
    char bytes[THREADS] = {0};
    send(orders[1], bytes, helpers, 0);
    while (helpers)
        if (recv(answers[0], bytes, 1, MSG_DONTWAIT) > 0) helpers--;
        else sched_yield();
}

static void tell(const char *request) { send(seat, request, strlen(request), 0); }

static char state(void) {
    ssize_t size = recv(seat, reply, sizeof reply - 1, 0);
    if (size < 0) exit(1);
    reply[size] = '\0';
    return reply[sizeof "{\"message\":\"GameInfo\",\"state\":\"" - 1];
}

static void think(int is_first_move) {
    if (plays("threads") || plays("child")) return hand_out(plays("child") ? 1 : THREADS);
    if (plays("fork")) {
        if (!fork()) work(steps), _exit(0);
        while (!waitpid(-1, NULL, WNOHANG)) sched_yield();
        return;
    }
    if (plays("chatter")) tell("{\"message\":\"ActionFieldBatch\",\"actions\":[]}");
    if (!plays("ahead") || is_first_move) work(steps);
    if (plays("sleep")) usleep(100);
}

int main(int argc, char **argv) {
    if (argc < 2 || !getenv("MAIFI_PORT")) return fputs("usage: worker STEPS [TRICK]\n", stderr), 2;
    steps = atol(argv[1]), trick = argc > 2 ? argv[2] : "";
    socketpair(AF_UNIX, SOCK_STREAM, 0, orders), socketpair(AF_UNIX, SOCK_STREAM, 0, answers);
    if (plays("child") && !fork()) close(orders[1]), help((void *)steps), _exit(0);
    for (int i = 0; plays("threads") && i < THREADS; i++)
        pthread_create(&(pthread_t){0}, NULL, help, (void *)(steps / THREADS));

    struct sockaddr_in address = {AF_INET, htons(atoi(getenv("MAIFI_PORT"))), {htonl(INADDR_LOOPBACK)}, {0}};
    connect(seat = socket(AF_INET, SOCK_DGRAM, 0), (struct sockaddr *)&address, sizeof address);
    for (char now; tell("{\"message\":\"NewGame\"}"), (now = state()) != 'n';)
        for (; now == 'i'; now = state()) {
            char request[96], *rows = strchr(reply, '[') + 2;
            int stride = strchr(rows, '"') - rows + 3, cell = strchr(rows, ' ') - rows;
            think(cell == 0);
            sprintf(request, "{\"message\":\"ActionField\",\"action\":\"reveal\",\"x\":%d,\"y\":%d}",
                    cell % stride, cell / stride);
            tell(request);
            if (plays("chatter")) state();
            if (plays("ahead")) work(steps);
        }
}
