import random
import socket
import sys


def parse(line: str) -> tuple[str, dict[str, str]]:
    word, *pairs = line.partition(" text=")[0].split()
    return word, dict(pair.split("=", 1) for pair in pairs if "=" in pair)


connection = socket.create_connection((sys.argv[1], int(sys.argv[2])))
lines = connection.makefile(encoding="utf-8", errors="replace")
connection.sendall(b"view bot\n")
if len(sys.argv) > 3:
    connection.sendall(f"name {sys.argv[3]}\n".encode())
for line in lines:
    if line.strip() == "protocol 1":
        break

me, games = "", 0
for line in lines:
    word, fields = parse(line)
    if word in ("menu", "idle"):
        connection.sendall(b"play human\n")
    elif word == "start":
        me = fields["you"]
    elif word == "turn" and fields["player"] == me:
        free = [n for n, cell in enumerate(fields["board"], 1) if cell == "."]
        connection.sendall(b"%d\n" % random.choice(free))
    elif word == "end" and me != "none" and fields["reason"] != "abandoned":
        games += 1
        print({me: "won", "none": "drew"}.get(fields["winner"], "lost"))
    elif word == "rematch":
        connection.sendall(b"y\n" if games < 3 else b"n\n")
    elif word == "error":
        print(line.strip(), file=sys.stderr)
        if fields["code"] in ("not_listed", "in_tournament", "bad_name"):
            break
sys.exit(0 if games else "No game was played.")
