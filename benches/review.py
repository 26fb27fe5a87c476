"""Scores `review` against an outside engine's verdicts, as verdicts.py writes them.

docs/measuring.md has the method, and the figures.
"""

import argparse
import json
import random
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from match import Board, Build, play

BOARD = Board("15x15x5")
# By the outside engine, a blunder is a fall of this many points or more.
BLUNDER = 30
# A mark is unjust if the move lost less than this, as any does that was already lost.
TRIFLE = 3
PLAYOUT_MILLISECONDS = 20


@dataclass
class Move:
    """One move after the opening, as the engine and the review each see it."""

    game: list[int]
    engine_fall: float
    chance: int
    fall: int
    judgement: str | None


def review(build: Build, record: str) -> list[Move]:
    game = json.loads(record)
    moves, opening, chances = game["moves"], game["opening"], game["chances"]
    build.send(f"review {BOARD.name} {','.join(map(str, moves))}")
    lines = [build.read("reviewed").split()[1:] for _ in moves]
    fields = [dict(field.split("=") for field in line) for line in lines]
    return [
        Move(
            game=moves[: index + 1],
            engine_fall=before - (100 - next_players),
            chance=int(fields[index]["chance"]),
            fall=100 - int(fields[index - 1]["chance"]) - int(fields[index]["chance"]),
            judgement=fields[index].get("judgement"),
        )
        for index, (before, next_players) in enumerate(pairwise(chances), opening)
    ]


def report(label: str, marks: list[Move], moves: list[Move]) -> None:
    blunders = sum(move.engine_fall >= BLUNDER for move in moves)
    found = sum(move.engine_fall >= BLUNDER for move in marks)
    unjust = sum(move.engine_fall < TRIFLE for move in marks)
    print(
        f"{label}: {found} of {blunders} blunders found ({found / blunders:.1%}),"
        f" {unjust} of {len(marks)} marks unjust ({unjust / max(len(marks), 1):.1%})"
    )


def calibrate(binary: str, moves: list[Move], count: int) -> None:
    """Has `advanced` play both sides on from positions that are not proved."""
    players = [Build(binary, "advanced", BOARD, PLAYOUT_MILLISECONDS) for _ in range(2)]
    squares = BOARD.columns * BOARD.rows
    open_positions = [
        move for move in moves if 0 < move.chance < 100 and len(move.game) < squares
    ]
    results = defaultdict(list)
    for move in random.Random(1).sample(open_positions, count):
        mover = (len(move.game) - 1) % 2
        winner = play(BOARD, list(players), move.game)
        score = 50 if winner is None else 100 * (winner == mover)
        # Each position counts for whoever is ahead in it.
        if move.chance < 50:
            results[(100 - move.chance - 50) // 13].append(
                (100 - move.chance, 100 - score)
            )
        else:
            results[(move.chance - 50) // 13].append((move.chance, score))
    for player in players:
        player.close()
    for _, pairs in sorted(results.items()):
        chances, scores = zip(*pairs, strict=True)
        margin = 2 * statistics.pstdev(scores) / len(scores) ** 0.5
        print(
            f"chances {min(chances)} to {max(chances)}, {len(pairs)} positions:"
            f" said {statistics.mean(chances):.0f},"
            f" scored {statistics.mean(scores):.0f} +/- {margin:.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["fit", "report"], help="the odd or even games")
    parser.add_argument("--verdicts", default="benches/verdicts.jsonl")
    parser.add_argument("--build", default="target/release/tictactoe")
    parser.add_argument("--playouts", type=int, default=0, help="to check the chances")
    args = parser.parse_args()
    with open(args.verdicts, encoding="utf-8") as file:
        records = file.readlines()[args.half == "report" :: 2]

    build = Build(args.build, "advanced", BOARD, PLAYOUT_MILLISECONDS)
    moves: list[Move] = []
    slowest, total = 0.0, 0
    for record in records:
        start = time.monotonic()
        moves += review(build, record)
        length = len(moves[-1].game)
        slowest = max(slowest, (time.monotonic() - start) / length)
        total += length
    milliseconds = 1000 * build.close() / total
    print(f"{len(records)} games, {total} moves: {milliseconds:.0f} ms of CPU a move")
    print(f"the slowest game: {1000 * slowest:.0f} ms a move")

    report("every mark", [move for move in moves if move.judgement], moves)
    serious = [move for move in moves if move.judgement in ("mistake", "blunder")]
    report("mistakes and blunders", serious, moves)
    if args.half == "fit":
        for least in range(6, 32, 2):
            falls = [move for move in moves if move.fall >= least]
            report(f"falls of {least} or more", falls, moves)
    if args.playouts:
        calibrate(args.build, moves, args.playouts)


if __name__ == "__main__":
    main()
