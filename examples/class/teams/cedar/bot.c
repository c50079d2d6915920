/* Opens the first closed cell. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static char reply[65536];
    struct sockaddr_in seat = {.sin_family = AF_INET, .sin_port = htons(argc > 1 ? atoi(argv[1]) : 8080)};
    seat.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int link = socket(AF_INET, SOCK_DGRAM, 0);
    connect(link, (struct sockaddr *)&seat, sizeof seat);

    while (!strstr(reply, "\"none\"")) {
        char request[100] = "{\"message\":\"NewGame\"}";
        if (strstr(reply, "\"inprogress\"")) {
            /* A row takes its cells, two quotes and a comma. */
            int row = atoi(strstr(reply, "\"width\":") + 8) + 3;
            char *cells = strchr(reply, '[') + 2;
            int at = (int)(strchr(cells, ' ') - cells);
            sprintf(request, "{\"message\":\"ActionField\",\"action\":\"reveal\",\"x\":%d,\"y\":%d}", at % row, at / row);
        }
        send(link, request, strlen(request), 0);
        ssize_t length = recv(link, reply, sizeof reply - 1, 0);
        if (length < 0) return 1;
        reply[length] = '\0';
    }
}
