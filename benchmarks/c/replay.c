/* Replays a script of requests, one for each line, to a loopback port. It polls for the replies, so
 * its own wake-up is not measured. Each client starts at the top, and starts over at the end.
 *
 * usage: replay PORT SCRIPT CLIENTS REQUESTS plain|numbered|cookie    (prints one JSON object)
 *
 * With `cookie` the requests are numbered too, and each client first fetches its cookie.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

enum { MAX_LINES = 1 << 20, MAX_CLIENTS = 256 };

struct client {
    int sock;
    long next_line, id;
    double sent_at;
    char cookie_field[80];
};

static char *lines[MAX_LINES];
static long line_count, next_id; /* Ids start from the clock, so a later run is never stale. */
static int numbered;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static void send_next(struct client *client) {
    char request[1024];
    const char *line = lines[client->next_line++ % line_count];
    client->id = next_id++;
    int size = numbered ? snprintf(request, sizeof request, "{\"id\":%ld,%s%s", client->id,
                                   client->cookie_field, line + 1)
                        : snprintf(request, sizeof request, "%s", line);
    client->sent_at = now();
    send(client->sock, request, size, 0);
}

static int fetch_cookie(struct client *client) {
    const char probe[] = "{\"message\":\"GetGameInfo\"}";
    char reply[1024] = {0}, cookie[65];
    struct timeval patience = {5, 0};
    setsockopt(client->sock, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    send(client->sock, probe, sizeof probe - 1, 0);
    recv(client->sock, reply, sizeof reply - 1, 0);
    return sscanf(reply, "{\"message\":\"Cookie\",\"cookie\":\"%64[^\"]", cookie) == 1 &&
           sprintf(client->cookie_field, "\"cookie\":\"%s\",", cookie);
}

/* A match sends a board again if the first move is slow to come. A reply's id is near its end. */
static int is_a_copy(const struct client *client, const char *reply, long size) {
    long tail = size < 128 ? size : 128;
    const char *id = numbered ? memmem(reply + size - tail, tail, "\"id\":", 5) : NULL;
    return id && atol(id + 5) < client->id;
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv) {
    FILE *script = argc == 6 ? fopen(argv[2], "r") : NULL;
    if (!script) return fputs("usage: replay PORT SCRIPT CLIENTS REQUESTS MODE\n", stderr), 2;
    for (size_t size = 0; line_count < MAX_LINES && getline(&lines[line_count], &size, script) > 0;
         size = 0)
        line_count++;
    int client_count = atoi(argv[3]);
    long wanted = atol(argv[4]), answered = 0, won = 0;
    numbered = strcmp(argv[5], "plain") != 0;
    next_id = now();
    double *round_trips = calloc(wanted, sizeof(double));

    static struct client clients[MAX_CLIENTS];
    struct sockaddr_in server = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {0}};
    for (int i = 0; i < client_count; i++) {
        clients[i].sock = socket(AF_INET, SOCK_DGRAM, 0);
        connect(clients[i].sock, (struct sockaddr *)&server, sizeof server);
        if (strcmp(argv[5], "cookie") == 0 && !fetch_cookie(&clients[i]))
            return fputs("the server asked for no cookie\n", stderr), 1;
    }
    double started = now();
    long sent = 0;
    for (; sent < client_count; sent++) send_next(&clients[sent]);

    static char reply[65536];
    for (int i = 0; answered < wanted; i = (i + 1) % client_count) {
        struct client *client = &clients[i];
        long size = recv(client->sock, reply, sizeof reply, MSG_DONTWAIT);
        if (size < 0) {
            if (now() - client->sent_at > 5e6) return fputs("no reply in 5 s\n", stderr), 1;
            continue;
        }
        round_trips[answered] = now() - client->sent_at;
        if (is_a_copy(client, reply, size)) continue;
        answered++;
        if (memcmp(reply, "{\"message\":\"GameInfo\"", 21)) return fputs(reply, stderr), 1;
        won += memcmp(reply + 21, ",\"state\":\"won\"", 14) == 0;
        if (sent++ < wanted) send_next(client);
    }
    double seconds = (now() - started) / 1e6;
    qsort(round_trips, wanted, sizeof(double), ascending);
    printf("{\"p50\":%.3f,\"p99\":%.3f,\"per_second\":%.0f,\"won\":%ld}\n", round_trips[wanted / 2],
           round_trips[wanted * 99 / 100], wanted / seconds, won);
}
