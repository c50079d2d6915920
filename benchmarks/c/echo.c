/* The floor for any server: answers each datagram with a reply the size of an expert board.
 *
 * usage: echo poll|block    (prints its port)
 */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum { REPLY_BYTES = 616 };

int main(int argc, char **argv) {
    int flags = argc > 1 && strcmp(argv[1], "poll") == 0 ? MSG_DONTWAIT : 0;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int sock = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(sock, (struct sockaddr *)&address, size) < 0) return perror("bind"), 1;
    getsockname(sock, (struct sockaddr *)&address, &size);
    printf("udp://127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);

    static char request[65536], reply[REPLY_BYTES] = "{\"message\":\"GameInfo\"";
    for (;;)
        if (recvfrom(sock, request, sizeof request, flags, (struct sockaddr *)&address, &size) >= 0)
            sendto(sock, reply, sizeof reply, 0, (struct sockaddr *)&address, size);
}
