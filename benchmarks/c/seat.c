/* The floor for a seat's clock: it keeps the same time, and has no game. It starts a bot on its own
 * core, shows it a board for so many moves, and prints the median game's microseconds a move.
 *
 * usage: seat GAMES MOVES COMMAND...
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int sock, schedstat;
static struct sockaddr_in bot;

static double in_micros(struct timespec time) { return time.tv_sec % 100000 * 1e6 + time.tv_nsec / 1e3; }

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return in_micros(time);
}

static double waited(void) {
    char text[96] = {0};
    return pread(schedstat, text, sizeof text - 1, 0) > 0 ? atof(strchr(text, ' ')) / 1e3 : 0;
}

/* When the next request arrived. */
static double receive(void) {
    char request[256], control[64];
    struct iovec part = {request, sizeof request};
    struct msghdr header = {&bot, sizeof bot, &part, 1, control, sizeof control, 0};
    if (recvmsg(sock, &header, 0) < 0) perror("recvmsg"), exit(1);
    return in_micros(*(struct timespec *)CMSG_DATA(CMSG_FIRSTHDR(&header)));
}

/* When it began to send. */
static double show(const char *state) {
    char reply[256];
    int size = sprintf(reply, "{\"message\":\"GameInfo\",\"state\":\"%s\",\"layout\":[\"%-59s\"]}", state, "1");
    double now = read_clock(CLOCK_REALTIME);
    sendto(sock, reply, size, 0, (struct sockaddr *)&bot, sizeof bot);
    return now;
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv) {
    if (argc < 4) return fputs("usage: seat GAMES MOVES COMMAND...\n", stderr), 2;
    int games = atoi(argv[1]), moves = atoi(argv[2]);
    cpu_set_t core = {0};
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    sock = socket(AF_INET, SOCK_DGRAM, 0);
    setsockopt(sock, SOL_SOCKET, SO_TIMESTAMPNS, &(int){1}, sizeof(int));
    setsockopt(sock, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){10, 0}, sizeof(struct timeval));
    if (bind(sock, (struct sockaddr *)&address, sizeof address) < 0) return perror("bind"), 1;
    getsockname(sock, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    char text[64];
    sprintf(text, "%d", ntohs(address.sin_port));
    setenv("MAIFI_PORT", text, 1);
    pid_t pid = fork();
    if (!pid) execv(argv[3], argv + 3), _exit(127);
    sprintf(text, "/proc/%d/schedstat", pid);
    schedstat = open(text, O_RDONLY);
    clockid_t cpu_clock;
    clock_getcpuclockid(pid, &cpu_clock);

    double *times = calloc(games, sizeof(double));
    for (int game = 0; game < games; game++) {
        receive();
        double turns = 0, cpu = -read_clock(cpu_clock), waits = -waited();
        for (int move = 0; move < moves; move++) {
            double sent_at = show("inprogress");
            turns += receive() - sent_at;
        }
        cpu += read_clock(cpu_clock), waits += waited();
        double time = cpu > turns - waits ? cpu : turns - waits;
        times[game] = (time < turns ? time : turns) / moves;
        show("won");
    }
    receive(), show("none"), wait(NULL);
    qsort(times, games, sizeof(double), ascending);
    printf("%.3f\n", times[games / 2]);
}
