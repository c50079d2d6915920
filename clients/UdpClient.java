// A Minesweeper bot to copy: MAIFI over UDP, on Java's standard library alone (17 or later).
//
//     java UdpClient.java --games 100
//
// It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
import java.io.IOException;
import java.net.*;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

public class UdpClient {
    record Cell(int x, int y) {}

    static DatagramSocket server;
    static long id = System.currentTimeMillis() * 1000; // So that a restarted bot never repeats one.
    static String cookie = "";

    static String setting(String name, String usual) {
        return System.getenv().getOrDefault(name, "").isEmpty() ? usual : System.getenv(name);
    }

    // One value of a reply. The server's JSON is plain enough to need no parser.
    static String field(String reply, String key) {
        var found = Pattern.compile("\"" + key + "\":(?:\\[\"(.*)\"]|\"([^\"]*)|(\\d+))").matcher(reply);
        return found.find() ? found.group(found.group(1) != null ? 1 : found.group(2) != null ? 2 : 3) : "";
    }

    // Send a request until its reply comes. The id keeps it from running twice.
    static String ask(String fields) throws Exception {
        var packet = new DatagramPacket(new byte[65536], 65536);
        id++;
        for (int tries = 0, wait = 50; tries < 14; tries++, wait = Math.min(2 * wait, 1000)) { // About 10 s.
            var request = ("{" + fields + ",\"id\":" + id + ",\"session\":\"" + setting("MAIFI_SESSION", "")
                    + "\",\"cookie\":\"" + cookie + "\"}").getBytes();
            var reply = "";
            try {
                server.setSoTimeout(wait);
                server.send(new DatagramPacket(request, request.length));
                while (!field(reply, "id").equals("" + id)) { // Skip late copies of old replies.
                    server.receive(packet);
                    reply = new String(packet.getData(), 0, packet.getLength());
                }
            } catch (IOException error) { // It was lost, or nothing listens yet.
                Thread.sleep(error instanceof SocketTimeoutException ? 0 : wait);
                continue;
            }
            if (field(reply, "message").equals("GameInfo")) return reply;
            if (field(reply, "message").equals("Error")) fail(field(reply, "code") + ": " + field(reply, "detail"));
            if (field(reply, "message").equals("Wait")) tries = 0; // A match has yet to deal; ask again, with new patience.
            else cookie = field(reply, "cookie"); // Proof of our address; ask again with it.
        }
        return fail("no reply; is `maifi-udp serve` running? If so, the board's size is the likely cause, "
                + "since some networks drop datagrams over 1,232 bytes");
    }

    // The cells to reveal: those that one number proves safe, or else a guess.
    static List<Cell> choose(String[] layout) {
        Set<Cell> closed = new LinkedHashSet<>(), mines = new HashSet<>(), safe = new LinkedHashSet<>();
        Map<Cell, Integer> clues = new LinkedHashMap<>();
        for (int x = 0; x < layout[0].length(); x++) for (int y = 0; y < layout.length; y++) {
            char shown = layout[y].charAt(x);
            if (shown == ' ') closed.add(new Cell(x, y));
            if (shown >= '1' && shown <= '8') clues.put(new Cell(x, y), shown - '0');
        }
        clues.forEach((cell, count) -> { if (around(cell, closed).size() == count) mines.addAll(around(cell, closed)); });
        closed.removeAll(mines);
        clues.forEach((cell, count) -> { if (around(cell, mines).size() == count) safe.addAll(around(cell, closed)); });
        return (safe.isEmpty() ? closed.stream().limit(1) : safe.stream().limit(27)).toList(); // 27 cross any network.
    }

    static List<Cell> around(Cell cell, Set<Cell> among) {
        var near = new ArrayList<Cell>();
        for (int i = 0; i < 9; i++) near.add(new Cell(cell.x + i % 3 - 1, cell.y + i / 3 - 1));
        near.retainAll(among);
        return near;
    }

    static String fail(String problem) {
        System.err.println(problem);
        System.exit(1);
        return null;
    }

    public static void main(String[] arguments) throws Exception {
        if (!String.join(" ", arguments).matches("(--games \\d{1,9})?")) fail("usage: java UdpClient.java [--games N]");
        int games = arguments.length > 0 ? Integer.parseInt(arguments[1]) : -1, played = 0, won = 0;
        try {
            server = new DatagramSocket();
            server.connect(new InetSocketAddress(setting("MAIFI_HOST", "127.0.0.1"), Integer.parseInt(setting("MAIFI_PORT", "8080"))));
        } catch (IOException | IllegalArgumentException error) {
            fail("cannot reach the server; check MAIFI_HOST and MAIFI_PORT");
        }
        for (; played != games; played++) { // Without --games it plays until none are left.
            // After a restart the session may have a game under way, which NewGame would resign.
            var info = played == 0 && !setting("MAIFI_SESSION", "").isEmpty() ? ask("\"message\":\"GetGameInfo\"") : "";
            if (!field(info, "state").equals("inprogress")) info = ask("\"message\":\"NewGame\"");
            if (field(info, "state").equals("none")) break;
            while (field(info, "state").equals("inprogress")) {
                var before = field(info, "layout");
                var actions = choose(before.split("\",\"")).stream()
                        .map(cell -> "{\"action\":\"reveal\",\"x\":" + cell.x + ",\"y\":" + cell.y + "}")
                        .collect(Collectors.joining(","));
                // With `after`, a server that has lost the game says so, and deals no other.
                info = ask("\"message\":\"ActionFieldBatch\",\"after\":" + id + ",\"actions\":[" + actions + "]");
                if (field(info, "state").equals("inprogress") && field(info, "layout").equals(before)) {
                    fail("a move changed nothing; this bot needs a server with --x-axis column");
                }
            }
            if (field(info, "state").equals("won")) won++;
        }
        System.out.println("won " + won + " of " + played + " games");
    }
}
