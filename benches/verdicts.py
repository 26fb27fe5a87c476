"""Plays amateur games of gomoku, and has an outside engine judge every position.

It writes one game a line, for review.py. docs/measuring.md has the method.
"""

import argparse
import json
import random
import subprocess
import time

from match import Board, Build

BOARD = Board("15x15x5")
PAIRINGS = [
    ("hard", "medium"),
    ("medium", "hard"),
    ("hard", "hard"),
    ("medium", "medium"),
]
THINK_TIME = 500
# Some engines ignore a command that comes while their search is still winding up.
SETTLE_SECONDS = 0.005


class Judge:
    """A Gomocup engine that reports its chances as `INFO WINRATE`, as Rapfi does."""

    def __init__(self, path: str, nodes: int) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [path], stdin=pipe, stdout=pipe, text=True, errors="replace"
        )
        self.nodes = nodes

    def close(self) -> None:
        self.send("END")
        self.process.wait()

    def send(self, *lines: str) -> None:
        print(*lines, sep="\r\n", end="\r\n", file=self.process.stdin, flush=True)

    def read(self) -> tuple[str, float | None]:
        """Gives the next answer, and the last chance that came before it."""
        chance = None
        for line in self.process.stdout or ():
            if line.startswith(("ERROR", "UNKNOWN")):
                raise RuntimeError(line)
            if line.startswith("INFO WINRATE"):
                chance = 100 * float(line.split()[2])
            elif line.strip() and not line.startswith(("MESSAGE", "DEBUG", "INFO")):
                time.sleep(SETTLE_SECONDS)
                return line, chance
        raise RuntimeError("the engine exited")

    def start(self) -> None:
        self.send(f"START {BOARD.columns}")
        self.read()
        self.send("INFO rule 0", "INFO timeout_match 0", "INFO timeout_turn 600000")
        self.send(f"INFO max_node {self.nodes}", "INFO show_detail 2")

    def chance(self, moves: list[int]) -> float:
        """The expected score of the side to move, from 0 to 100."""
        if BOARD.last_move_wins(moves):
            return 0.0
        if len(moves) == BOARD.columns * BOARD.rows:
            return 50.0
        marks = []
        for index, move in enumerate(moves):
            row, column = divmod(move - 1, BOARD.columns)
            marks.append(f"{column},{row},{1 + (len(moves) - index) % 2}")
        self.send("BOARD", *marks, "DONE")
        answer, chance = self.read()
        if chance is not None:
            return chance
        # The engine plays a forced move without a search, so judge what follows it.
        column, row = map(int, answer.split(","))
        return 100 - self.chance([*moves, row * BOARD.columns + column + 1])


def play(players: list[Build], opening: list[int]) -> list[int]:
    for seat, player in enumerate(players):
        player.start(seat, opening)
    moves = list(opening)
    while len(moves) < BOARD.columns * BOARD.rows and not BOARD.last_move_wins(moves):
        seat = len(moves) % 2
        moves.append(players[seat].choose())
        players[1 - seat].tell(moves[-1])
    return moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", help="the path of a Gomocup engine")
    parser.add_argument("--build", default="target/release/tictactoe")
    parser.add_argument("--games", type=int, default=80)
    parser.add_argument("--nodes", type=int, default=500_000, help="for each position")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    judge = Judge(args.engine, args.nodes)
    for number in range(args.games):
        # Each pairing comes twice running, so that odd and even games have the same mix.
        levels = ["advanced", *PAIRINGS[number // 2 % len(PAIRINGS)]]
        builds = [Build(args.build, level, BOARD, THINK_TIME) for level in levels]
        openings = BOARD.openings(random.Random(f"verdicts {args.seed} {number}"))
        opening = next(filter(builds[0].is_even, openings))
        moves = play(builds[1:], opening)
        for build in builds:
            build.close()
        # From the end back, what the engine has proved of one position helps with the next.
        judge.start()
        lengths = range(len(moves), len(opening) - 1, -1)
        chances = [round(judge.chance(moves[:length]), 1) for length in lengths]
        game = {"opening": len(opening), "moves": moves, "chances": chances[::-1]}
        print(json.dumps(game, separators=(",", ":")), flush=True)
    judge.close()


if __name__ == "__main__":
    main()
