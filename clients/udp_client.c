/* A Minesweeper bot to copy: MAIFI over UDP, with no library. On Windows it needs MinGW. It is also valid C++.
 *
 *     gcc -O2 -o udp_client udp_client.c && ./udp_client --games 100
 *
 * It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#ifndef _WIN32
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#else /* Winsock is looked up as the bot runs, so that one build line serves on every system. */
#include <ws2tcpip.h>
#define WINSOCK(name) ((__typeof__(&name))(void (*)(void))GetProcAddress(LoadLibraryA("ws2_32"), #name))
#define getaddrinfo(...) WINSOCK(getaddrinfo)(__VA_ARGS__)
#define socket(...) WINSOCK(socket)(__VA_ARGS__)
#define connect(...) WINSOCK(connect)(__VA_ARGS__)
#define send(...) WINSOCK(send)(__VA_ARGS__)
#define recv(...) WINSOCK(recv)(__VA_ARGS__)
#define poll(...) WINSOCK(WSAPoll)(__VA_ARGS__)
__attribute__((constructor)) static void start_winsock(void) { WSADATA data; WINSOCK(WSAStartup)(0x202, &data); }
#endif

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))
#define EACH_CELL for (int x = 0; x < width; x++) for (int y = 0; y < height; y++)
#define AROUND for (int i = x - 1; i <= x + 1; i++) for (int j = y - 1; j <= y + 1; j++) if (is_closed(i, j))

static int server, width, height;
static long long id;
static char reply[65536], cookie[80];
static const char *layout;

static const char *setting(const char *name, const char *usual) {
    return getenv(name) && *getenv(name) ? getenv(name) : usual;
}

/* What follows a key of the reply. The server's JSON has no spaces between its parts. */
static const char *field(const char *key) { return strstr(reply, key) ? strstr(reply, key) + strlen(key) : ""; }

/* Send a request until its reply comes. The id keeps it from running twice.
 *
 * Waiting to repeat a request is slow. So once the link has lost something, the next 128 requests each
 * get two spare copies, a millisecond apart. Every copy is answered, so a missing reply shows a loss. */
static void ask(const char *fields) {
    static char request[65536];
    static int replies_missing, requests_with_spares;
    int spares = requests_with_spares ? 2 : 0, unanswered = 0;
    id++;
    for (int tries = -spares; tries < 14; tries++) { /* About 10 s. */
        int wait = tries < 0 ? 1 : tries < 5 ? 50 << tries : 1000;
        int size = snprintf(request, sizeof request, "{%s,\"id\":%lld,\"session\":\"%.70s\",\"cookie\":\"%s\"}",
                            fields, id, setting("MAIFI_SESSION", ""), cookie);
        send(server, request, size, 0);
        unanswered++;
        struct pollfd readable;
        readable.fd = server, readable.events = POLLIN;
        while (poll(&readable, 1, wait) > 0) {
            size = recv(server, reply, sizeof reply - 1, 0);
            reply[size < 0 ? 0 : size] = '\0';
            replies_missing -= atoll(field("\"id\":")) == id - 1;
            if (atoll(field("\"id\":")) != id) continue; /* A late copy of an old reply, or nothing listens yet. */
            unanswered--;
            if (*field("\"message\":\"") == 'G') {
                if (replies_missing > 0) requests_with_spares = 128;
                else if (requests_with_spares) requests_with_spares--;
                replies_missing = strstr(fields, "Action") ? unanswered : 0; /* A match may hold NewGame back. */
                return;
            }
            const char *code = field("\"code\":\""), *detail = field("\"detail\":\"");
            if (*code) FAIL("%.*s: %.*s", (int)strcspn(code, "\""), code, (int)strcspn(detail, "\""), detail);
            if (*field("\"message\":\"") == 'W') tries = 0; /* A match has yet to deal; ask again, with new patience. */
            sscanf(field("\"cookie\":\""), "%64[^\"]", cookie); /* Proof of our address; ask again with it. */
            break;
        }
    }
    FAIL("no reply; is `maifi-udp serve` running? If so, the board's size is the likely cause, "
         "since some networks drop datagrams over 1,232 bytes");
}

static char cell(int x, int y) { return layout[y * (width + 3) + x]; } /* A row has two quotes and a comma. */
static int is_closed(int x, int y) { return x >= 0 && x < width && y >= 0 && y < height && cell(x, y) == ' '; }

/* Mark the cells to reveal with 'r': those that one number proves safe, or else a guess. */
static void choose(char marks[250][250]) {
    int found = 0;
    for (int pass = 0; pass < 2; pass++) EACH_CELL {
        int count = cell(x, y) - '0', closed = 0, mines = 0;
        if (count < 1 || count > 8) continue;
        AROUND closed++, mines += marks[i][j] == '*';
        if (pass == 0 && count == closed) AROUND marks[i][j] = '*';
        if (pass == 1 && count == mines) AROUND if (marks[i][j] != '*') marks[i][j] = 'r', found = 1;
    }
    EACH_CELL if (!found && is_closed(x, y) && !marks[x][y]) marks[x][y] = 'r', found = 1;
}

static void move(void) {
    static char marks[250][250], fields[60000], before[65536];
    width = atoi(field("\"width\":")), height = atoi(field("\"height\":")), layout = field("\"layout\":[\"");
    memset(marks, 0, sizeof marks);
    choose(marks);
    /* With `after`, a server that has lost the game says so, and deals no other. */
    char *end = fields + sprintf(fields, "\"message\":\"ActionFieldBatch\",\"after\":%lld,\"actions\":[", id);
    int actions = 0; /* 27 cross any network. */
    EACH_CELL if (marks[x][y] == 'r' && actions++ < 27)
        end += sprintf(end, "%s{\"action\":\"reveal\",\"x\":%d,\"y\":%d}", actions > 1 ? "," : "", x, y);
    strcpy(end, "]"), strcpy(before, reply);
    ask(fields);
    if (!strncmp(before, reply, strcspn(before, "]"))) FAIL("a move changed nothing; this bot needs a server with --x-axis column");
}

int main(int argc, char **argv) {
    long games = argc == 3 && !strcmp(argv[1], "--games") ? atol(argv[2]) : -1, played = 0, won = 0;
    if (argc > 1 && games < 1) FAIL("usage: %s [--games N]", argv[0]);
    const char *port = setting("MAIFI_PORT", "8080"), *given = setting("MAIFI_HOST", "127.0.0.1");
    char host[256] = "";
    sscanf(given + (*given == '['), "%255[^]]", host); /* [::1] is ::1. */
    static struct addrinfo *address, wanted;
    wanted.ai_socktype = SOCK_DGRAM, wanted.ai_flags = AI_NUMERICSERV;
    if (atol(port) < 1 || atol(port) > 65535 || getaddrinfo(host, port, &wanted, &address))
        FAIL("cannot reach the server; check MAIFI_HOST and MAIFI_PORT");
    for (struct addrinfo *other = address; other; other = other->ai_next)
        if (other->ai_family == AF_INET) address = other; /* That is where a server listens by default. */
    connect(server = socket(address->ai_family, SOCK_DGRAM, 0), address->ai_addr, address->ai_addrlen);
    struct timeval now; /* Ids start from the clock, so that a restarted bot never repeats one. */
    gettimeofday(&now, NULL);
    id = now.tv_sec * 1000000LL + now.tv_usec;

    for (; played != games; played++) { /* Without --games it plays until none are left. */
        /* After a restart the session may have a game under way, which NewGame would resign. */
        if (played == 0 && *setting("MAIFI_SESSION", "")) ask("\"message\":\"GetGameInfo\"");
        if (*field("\"state\":\"") != 'i') ask("\"message\":\"NewGame\"");
        if (*field("\"state\":\"") == 'n') break;
        while (*field("\"state\":\"") == 'i') move();
        won += *field("\"state\":\"") == 'w';
    }
    printf("won %ld of %ld games\n", won, played);
}
