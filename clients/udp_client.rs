// A Minesweeper bot to copy: MAIFI over UDP, on Rust's standard library alone (1.63 or later).
//
//     rustc -O --edition 2021 udp_client.rs && ./udp_client --games 100
//
// It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::net::{ToSocketAddrs, UdpSocket};
use std::time::{Duration, UNIX_EPOCH};

type Cell = (i32, i32);

fn setting(name: &str, usual: &str) -> String {
    std::env::var(name).ok().filter(|value| !value.is_empty()).unwrap_or(usual.into())
}

fn fail(problem: &str) -> ! {
    eprintln!("{problem}");
    std::process::exit(1)
}

// One value of a reply. The server's JSON is plain enough to need no parser.
fn field<'a>(reply: &'a str, key: &str) -> &'a str {
    let rest = reply.split_once(&format!("\"{key}\":")).map_or("", |found| found.1);
    let value = match (rest.strip_prefix("[\""), rest.strip_prefix('"')) {
        (Some(rows), _) => rows.split("\"]").next(),
        (_, Some(text)) => text.split('"').next(),
        _ => rest.split([',', '}']).next(),
    };
    value.unwrap_or("")
}

struct Server {
    socket: UdpSocket,
    id: u128,
    cookie: String,
}

impl Server {
    fn connect() -> Option<Server> {
        let port: u16 = setting("MAIFI_PORT", "8080").parse().ok()?;
        let host = setting("MAIFI_HOST", "127.0.0.1").replace(['[', ']'], ""); // [::1] is ::1.
        let address = (host, port).to_socket_addrs().ok()?.min()?;
        let socket = UdpSocket::bind(if address.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" }).ok()?;
        socket.connect(address).ok()?;
        // Ids start from the clock, so that a restarted bot never repeats one.
        Some(Server { socket, id: UNIX_EPOCH.elapsed().ok()?.as_micros(), cookie: String::new() })
    }

    // Send a request until its reply comes. The id keeps it from running twice.
    fn ask(&mut self, fields: &str) -> String {
        self.id += 1;
        let session = setting("MAIFI_SESSION", "");
        let mut tries = 0;
        while tries < 14 {
            let wait = Duration::from_millis(1000.min(50 << tries)); // About 10 s in all.
            tries += 1;
            let (id, cookie) = (self.id, &self.cookie);
            let request = format!(r#"{{{fields},"id":{id},"session":"{session}","cookie":"{cookie}"}}"#);
            match self.exchange(&request, wait) {
                Ok(reply) => match field(&reply, "message") {
                    "GameInfo" => return reply,
                    "Cookie" => self.cookie = field(&reply, "cookie").into(), // Proof of our address.
                    "Wait" => tries = 0, // A match has yet to deal; ask again, with new patience.
                    _ => fail(&format!("{}: {}", field(&reply, "code"), field(&reply, "detail"))),
                },
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(_) => std::thread::sleep(wait), // Nothing listens yet.
            }
        }
        fail("no reply; is `maifi-udp serve` running? If so, the board's size is the likely cause, \
              since some networks drop datagrams over 1,232 bytes")
    }

    fn exchange(&self, request: &str, wait: Duration) -> std::io::Result<String> {
        self.socket.set_read_timeout(Some(wait))?;
        self.socket.send(request.as_bytes())?;
        let mut buffer = [0; 65536];
        loop {
            let size = self.socket.recv(&mut buffer)?;
            let reply = String::from_utf8_lossy(&buffer[..size]);
            if field(&reply, "id") == self.id.to_string() {
                return Ok(reply.into()); // Any other is a late copy of an old reply.
            }
        }
    }
}

// The (x, y) cells to reveal: those that one number proves safe, or else a guess.
fn choose(layout: &[&str]) -> Vec<Cell> {
    let (mut closed, mut clues) = (BTreeSet::new(), Vec::new());
    for (y, row) in (0..).zip(layout) {
        for (x, shown) in (0..).zip(row.bytes()) {
            match shown {
                b' ' => _ = closed.insert((x, y)),
                b'1'..=b'8' => clues.push(((x, y), usize::from(shown - b'0'))),
                _ => {}
            }
        }
    }
    let around = |(x, y): Cell, among: &BTreeSet<Cell>| -> Vec<Cell> {
        (0..9).map(|i| (x + i % 3 - 1, y + i / 3 - 1)).filter(|cell| among.contains(cell)).collect()
    };
    // The closed cells beside each number that has just so many of these around it.
    let beside_full = |these: &BTreeSet<Cell>| -> BTreeSet<Cell> {
        let full = clues.iter().filter(|(cell, count)| around(*cell, these).len() == *count);
        full.flat_map(|(cell, _)| around(*cell, &closed)).collect()
    };
    let mines = beside_full(&closed);
    let safe: Vec<Cell> = beside_full(&mines).difference(&mines).take(27).copied().collect();
    if safe.is_empty() { closed.difference(&mines).take(1).copied().collect() } else { safe } // 27 cross any network.
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let games = match &arguments[..] {
        [] => None, // It then plays until none are left.
        [flag, count] if flag == "--games" && count.parse::<u64>().is_ok() => count.parse().ok(),
        _ => fail("usage: udp_client [--games N]"),
    };
    let mut server =
        Server::connect().unwrap_or_else(|| fail("cannot reach the server; check MAIFI_HOST and MAIFI_PORT"));
    let (mut played, mut won) = (0u64, 0);
    while Some(played) != games {
        // After a restart the session may have a game under way, which NewGame would resign.
        let may_pick_up = played == 0 && !setting("MAIFI_SESSION", "").is_empty();
        let mut info = if may_pick_up { server.ask(r#""message":"GetGameInfo""#) } else { String::new() };
        if field(&info, "state") != "inprogress" {
            info = server.ask(r#""message":"NewGame""#);
        }
        if field(&info, "state") == "none" {
            break;
        }
        while field(&info, "state") == "inprogress" {
            let before = field(&info, "layout").to_string();
            let cells = choose(&before.split("\",\"").collect::<Vec<_>>());
            let actions: Vec<_> = cells.iter().map(|(x, y)| format!(r#"{{"action":"reveal","x":{x},"y":{y}}}"#)).collect();
            // With `after`, a server that has lost the game says so, and deals no other.
            let (after, actions) = (server.id, actions.join(","));
            info = server.ask(&format!(r#""message":"ActionFieldBatch","after":{after},"actions":[{actions}]"#));
            if field(&info, "state") == "inprogress" && field(&info, "layout") == before {
                fail("a move changed nothing; this bot needs a server with --x-axis column");
            }
        }
        played += 1;
        won += u64::from(field(&info, "state") == "won");
    }
    println!("won {won} of {played} games");
}
