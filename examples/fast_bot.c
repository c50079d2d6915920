/* A quick Minesweeper bot to race against. docs/how-to/race.md explains it.
 *
 *     cc -O2 -o fast_bot examples/fast_bot.c
 *     maifi-udp tournament --score speed --bot fast=./fast_bot --bot builtin:exact
 *
 * It reasons from one number, then from two that are near each other, and only then guesses. It
 * keeps what it knows from move to move, and sends the safe cells in batches.
 *
 * To enter a match, start it with MAIFI_HOST, MAIFI_PORT and MAIFI_SESSION set.
 */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

/* The board lies in one array with a border of three cells, so no step needs a check of bounds. */
enum { BORDER = 3, MOST_SIDE = 250 + 2 * BORDER, MOST_CELLS = MOST_SIDE * MOST_SIDE };
/* So that a request is within 1,232 bytes, which cross any network. */
enum { MOST_IN_A_BATCH = 27 };
/* A request is repeated after a wait that doubles. So many tries take about 10 s. */
enum { FIRST_WAIT_MS = 50, LONGEST_WAIT_MS = 1000, MOST_TRIES = 14 };
/* Once the link has lost something, so many requests each get spare copies, which need no wait. */
enum { SPARES = 2, SPARE_MS = 1, REQUESTS_WITH_SPARES = 128 };
enum state { OUTSIDE, UNKNOWN, SAFE, MINE, OPEN };

static int seat, width, height, stride, around[8], mines_left, unknown_left;
static char reply[65536], request[65536], *rows, seen[MOST_CELLS];
static char session[65], cookie[65];
static long long id;
/* Every copy is answered, so a reply that is missing once the next request's has come shows a loss. */
static int replies_missing, requests_with_spares;
static unsigned char state[MOST_CELLS];
/* For each cell: how many of its neighbours are unknown, and how many of those are mines. */
static signed char unknown[MOST_CELLS], missing[MOST_CELLS];
/* The numbers whose neighbours have changed, those that may have an unknown one, and the answer. */
static int changed[9 * MOST_CELLS], changed_count, edge[MOST_CELLS], edge_count;
static int safe[MOST_CELLS], safe_count;

static int cell_at(int x, int y) { return (y + BORDER) * stride + x + BORDER; }

/* The server's JSON has no spaces and a fixed order, so finding a key is all the parsing needed. */
static char *field(const char *key) {
    char *found = strstr(reply, key);
    if (!found) fprintf(stderr, "no %s in %s\n", key, reply), exit(1);
    return found + strlen(key);
}

static char *put(char *end, const char *text) { return (char *)memcpy(end, text, strlen(text)) + strlen(text); }

/* printf would take longer than all the reasoning. */
static char *put_number(char *end, long long number) {
    if (number >= 10) end = put_number(end, number / 10);
    *end = '0' + number % 10;
    return end + 1;
}

/* Setting the wait is a system call, so it is made only when the wait changes. */
static void wait_at_most(int ms) {
    static int set;
    struct timeval time = {ms / 1000, ms % 1000 * 1000};
    if (ms != set) setsockopt(seat, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time), set = ms;
}

/* The first letter of the message that answers this id, or 0 if none comes in time. It sleeps in
 * recv, which lets a seat on this core run. */
static char receive(int wait_ms) {
    if (wait_ms != SPARE_MS) wait_at_most(wait_ms); /* That is too coarse for a spare's wait. */
    for (;;) {
        if (wait_ms == SPARE_MS && poll(&(struct pollfd){seat, POLLIN, 0}, 1, SPARE_MS) < 1) return 0;
        ssize_t got = recv(seat, reply, sizeof reply - 1, 0);
        if (got < 0 && errno == ECONNREFUSED) usleep(1000 * wait_ms); /* Nothing listens yet. */
        if (got < 0) return 0;
        reply[got] = '\0';
        char *its_id = strstr(reply, "\"id\":");
        if (its_id && atoll(its_id + 5) == id) return *field("\"message\":\"");
        replies_missing -= its_id && atoll(its_id + 5) == id - 1;
    }
}

/* Sends the request that ends here until its reply comes, and returns the state's first letter. */
static char ask(char *end, int is_a_move) {
    end = put_number(put(end, ",\"id\":"), ++id);
    if (*session) end = put(put(put(end, ",\"session\":\""), session), "\"");
    int wait_ms = FIRST_WAIT_MS, unanswered = 0;
    for (int tries = requests_with_spares ? -SPARES : 0; tries < MOST_TRIES; tries++) {
        char *last = *cookie ? put(put(put(end, ",\"cookie\":\""), cookie), "\"") : end;
        send(seat, request, put(last, "}") - request, 0);
        switch (receive(tries < 0 ? SPARE_MS : wait_ms)) {
        case 'G':
            if (replies_missing > 0) requests_with_spares = REQUESTS_WITH_SPARES;
            else if (requests_with_spares) requests_with_spares--;
            replies_missing = is_a_move ? unanswered : 0; /* A match may hold NewGame back. */
            return *field("\"state\":\"");
        case 'C': sscanf(field("\"cookie\":\""), "%64[^\"]", cookie); break; /* Proof of our address. */
        case 'W': tries = 0; break; /* A match has yet to deal; ask again, with new patience. */
        case 'E': fprintf(stderr, "%s\n", reply), exit(1);
        default:
            unanswered++;
            if (tries >= 0) wait_ms = 2 * wait_ms < LONGEST_WAIT_MS ? 2 * wait_ms : LONGEST_WAIT_MS;
        }
    }
    fputs("no reply; check MAIFI_HOST and MAIFI_PORT. If they are right, the board's size is the "
          "likely cause, since some networks drop datagrams over 1,232 bytes\n", stderr), exit(1);
}

static void settle(int cell, enum state as) {
    state[cell] = as, unknown_left--, mines_left -= as == MINE;
    if (as == SAFE) safe[safe_count++] = cell;
    for (int i = 0; i < 8; i++) {
        int next = cell + around[i];
        unknown[next]--, missing[next] -= as == MINE;
        if (state[next] == OPEN) changed[changed_count++] = next;
    }
}

static void begin_game(void) {
    width = atoi(field("\"width\":")), height = atoi(field("\"height\":"));
    mines_left = atoi(field("\"mines\":")), stride = width + 2 * BORDER;
    int steps[] = {-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1};
    int size = stride * (height + 2 * BORDER);
    memcpy(around, steps, sizeof around);
    memset(state, OUTSIDE, size), memset(unknown, 0, size), memset(missing, 0, size);
    memset(seen, ' ', size);
    changed_count = edge_count = safe_count = unknown_left = 0;
    rows = field("\"layout\":[\"");
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            if (rows[y * (width + 3) + x] == 'N') continue; /* A hole in a shaped board. */
            state[cell_at(x, y)] = UNKNOWN, unknown_left++;
            for (int i = 0; i < 8; i++) unknown[cell_at(x, y) + around[i]]++;
        }
}

/* Most rows are as they were, and one memcmp skips each of those. */
static void read_board(void) {
    rows = field("\"layout\":[\"");
    for (int y = 0; y < height; y++) {
        char *row = rows + y * (width + 3), *before = seen + cell_at(0, y); /* 3 for "," */
        if (!memcmp(row, before, width)) continue;
        for (int x = 0, cell = cell_at(0, y); x < width; x++, cell++) {
            if (row[x] == before[x] || row[x] < '0' || row[x] > '8') continue;
            if (state[cell] == UNKNOWN) settle(cell, OPEN);
            state[cell] = OPEN, missing[cell] += row[x] - '0';
            if (row[x] != '0') edge[edge_count++] = cell;
            changed[changed_count++] = cell;
        }
        memcpy(before, row, width);
    }
}

/* A number that has all its mines makes the rest safe. One that needs every cell makes mines. */
static void reason_from_one(void) {
    while (changed_count) {
        int cell = changed[--changed_count], mines = missing[cell];
        if (!unknown[cell] || (mines && mines != unknown[cell])) continue;
        for (int i = 0; i < 8; i++)
            if (state[cell + around[i]] == UNKNOWN) settle(cell + around[i], mines ? MINE : SAFE);
    }
}

static int touches(int cell, int other) {
    for (int i = 0; i < 8; i++)
        if (cell + around[i] == other) return 1;
    return 0;
}

/* The unknown neighbours of one number that are no neighbours of another. */
static int own_cells(int number, int other, int cells[8]) {
    int count = 0;
    for (int i = 0; i < 8; i++)
        if (state[number + around[i]] == UNKNOWN && !touches(other, number + around[i]))
            cells[count++] = number + around[i];
    return count;
}

/* If a needs as many more mines than b as it has cells of its own, those are mines, and b's own
 * cells are safe. */
static int reason_from_two(void) {
    for (int i = 0; i < edge_count; i++) {
        while (i < edge_count && !unknown[edge[i]]) edge[i] = edge[--edge_count];
        for (int step = 0, a = edge[i]; i < edge_count && step < 25; step++) {
            int b = a + (step / 5 - 2) * stride + step % 5 - 2, of_a[8], of_b[8];
            if (b == a || state[b] != OPEN || !unknown[b] || missing[a] < missing[b]) continue;
            int mines = own_cells(a, b, of_a);
            if (missing[a] - missing[b] != mines) continue;
            int safes = own_cells(b, a, of_b);
            for (int k = 0; k < mines; k++) settle(of_a[k], MINE);
            for (int k = 0; k < safes; k++) settle(of_b[k], SAFE);
            if (mines || safes) return 1;
        }
    }
    return 0;
}

/* The cell whose worst number is mildest. Of equals, the one with the fewest unknown neighbours,
 * since it is the most likely to be a zero. */
static void guess(void) {
    int best = -1;
    float lowest = 3, usual = (float)mines_left / unknown_left;
    for (int cell = cell_at(0, 0); cell <= cell_at(width - 1, height - 1); cell++) {
        if (state[cell] != UNKNOWN) continue;
        float risk = -1;
        for (int i = 0; i < 8; i++) {
            int next = cell + around[i];
            if (state[next] == OPEN && missing[next] > risk * unknown[next])
                risk = (float)missing[next] / unknown[next];
        }
        risk = (risk < 0 ? usual : risk) + 0.001f * unknown[cell];
        if (risk < lowest) lowest = risk, best = cell;
    }
    settle(best, SAFE);
}

static char move(void) {
    read_board();
    int kept = 0; /* A flood may have opened some that did not fit the last batch. */
    for (int i = 0; i < safe_count; i++)
        if (state[safe[i]] == SAFE) safe[kept++] = safe[i];
    safe_count = kept;
    do reason_from_one();
    while (!safe_count && reason_from_two());
    if (!safe_count) guess();

    char *end = put(request, "{\"message\":\"ActionFieldBatch\",\"actions\":[");
    for (int count = 0; safe_count && count < MOST_IN_A_BATCH; count++) {
        int cell = safe[--safe_count];
        end = put_number(put(end, "{\"action\":\"reveal\",\"x\":"), cell % stride - BORDER);
        end = put(put_number(put(end, ",\"y\":"), cell / stride - BORDER), "},");
    }
    /* With `after`, a move that was chosen for one game is refused on any other. */
    return ask(put_number(put(end - 1, "],\"after\":"), id), 1);
}

static void join(void) {
    const char *given = getenv("MAIFI_HOST"), *port = getenv("MAIFI_PORT"), *secret = getenv("MAIFI_SESSION");
    char host[256] = "";
    if (given) sscanf(given + (*given == '['), "%255[^]]", host); /* [::1] is ::1. */
    struct addrinfo *address, wanted = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    if (!port || getaddrinfo(host, port, &wanted, &address))
        fputs("set MAIFI_HOST and MAIFI_PORT, or start this bot with maifi-udp tournament\n", stderr), exit(1);
    for (struct addrinfo *other = address; other; other = other->ai_next)
        if (other->ai_family == AF_INET) address = other; /* That is where a server listens by default. */
    seat = socket(address->ai_family, SOCK_DGRAM, 0);
    connect(seat, address->ai_addr, address->ai_addrlen);
    snprintf(session, sizeof session, "%s", secret ? secret : "");
    struct timeval now; /* Ids start from the clock, so that a restarted bot never repeats one. */
    gettimeofday(&now, NULL);
    id = now.tv_sec * 1000000LL + now.tv_usec;
}

int main(void) {
    join();
    /* After a restart the session may have a game under way, which NewGame would resign. */
    char now = *session ? ask(put(request, "{\"message\":\"GetGameInfo\""), 0) : 0;
    while (now == 'i' || (now = ask(put(request, "{\"message\":\"NewGame\""), 0)) != 'n') {
        begin_game();
        while (now == 'i') now = move(); /* After a timeout in blitz, the state is `lost`. */
    }
}
