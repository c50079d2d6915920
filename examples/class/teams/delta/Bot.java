import java.net.*;

/** Opens the first closed cell of the last row that has one. */
public class Bot {
    public static void main(String[] arguments) throws Exception {
        var seat = new DatagramSocket();
        seat.connect(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])));
        var buffer = new byte[65536];
        for (var reply = ""; !reply.contains("\"none\""); ) {
            var request = (reply.contains("\"inprogress\"") ? move(reply) : "{\"message\":\"NewGame\"}").getBytes();
            seat.send(new DatagramPacket(request, request.length));
            var packet = new DatagramPacket(buffer, buffer.length);
            seat.receive(packet);
            reply = new String(buffer, 0, packet.getLength());
        }
    }

    static String move(String reply) {
        var rows = reply.substring(reply.indexOf('[') + 2, reply.indexOf(']') - 1).split("\",\"");
        int y = rows.length - 1;
        while (!rows[y].contains(" ")) y--;
        return "{\"message\":\"ActionField\",\"action\":\"reveal\",\"x\":" + rows[y].indexOf(' ') + ",\"y\":" + y + "}";
    }
}
