"""Prints even openings that no tuning has seen, one a line, like h8i9j10.

Both c-gomoku-cli and --openings read them. docs/measuring.md has the method.
"""

import argparse
import random

from match import Board, Build

THINK_TIME = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", type=Board, help="like 15x15x5 or 20x20x5-exact")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--build", default="target/release/tictactoe")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    judge = Build(args.build, "advanced", args.board, THINK_TIME)
    for number in range(args.count):
        rng = random.Random(f"openings {args.seed} {number}")
        opening = next(filter(judge.is_even, args.board.openings(rng)))
        places = (divmod(move - 1, args.board.columns) for move in opening)
        print("".join(f"{chr(ord('a') + column)}{row + 1}" for row, column in places))
    judge.close()


if __name__ == "__main__":
    main()
