"""Plays the advanced computer against OpenSpiel's MCTS bot, or another build of itself.

Each build runs as `--local --view bot`. docs/computer.md has the commands and results.
"""

import argparse
import math
import random
import subprocess
from collections import Counter
from typing import Protocol

SIMULATIONS = 10_000


class Board:
    """The rules, kept apart from both players so that neither is the referee."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.columns, self.rows, self.line = map(int, name.split("x"))

    def last_move_wins(self, moves: list[int]) -> bool:
        mine = [divmod(move - 1, self.columns) for move in moves[::-2]]
        row, column = mine[0]
        steps = range(1 - self.line, self.line)
        for down, right in (0, 1), (1, 0), (1, 1), (1, -1):
            held = [(row + n * down, column + n * right) in mine for n in steps]
            if any(all(held[n : n + self.line]) for n in range(self.line)):
                return True
        return False

    def opening(self, rng: random.Random) -> list[int]:
        """Three to six marks, within seven rows and columns of each other."""
        top = rng.randrange(max(1, self.rows - 6))
        left = rng.randrange(max(1, self.columns - 6))
        rows = range(top, min(self.rows, top + 7))
        columns = range(left, min(self.columns, left + 7))
        squares = [row * self.columns + col + 1 for row in rows for col in columns]
        return rng.sample(squares, rng.randint(3, 6))


class Player(Protocol):
    def start(self, seat: int, opening: list[int]) -> None:
        """Begins a game as player 0 or 1."""

    def tell(self, move: int) -> None:
        """Takes the opponent's move. Positions are numbered from 1."""

    def choose(self) -> int:
        """Gives its own move."""


class Build:
    """One build of the product. It exits when this script does, and its input ends."""

    def __init__(self, binary: str, board: Board, think_time: int) -> None:
        flags = ["--local", "--menu", "--view", "bot", "--think-time", str(think_time)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [binary, *flags], stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.board = board
        self.seat = 0

    def send(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def read(self, start: str) -> str:
        for line in self.process.stdout or ():
            if line.startswith("error"):
                raise RuntimeError(line)
            if line.startswith(start):
                return line
        raise RuntimeError(f"the build exited before '{start}'")

    def start(self, seat: int, opening: list[int]) -> None:
        self.seat = seat
        order = "first" if seat else "second"
        moves = "from " + ",".join(map(str, opening)) if opening else ""
        self.send(f"play computer advanced {order} {self.board.name} {moves}")
        self.read("start")

    def tell(self, move: int) -> None:
        self.send(str(move))

    def choose(self) -> int:
        event = self.read(f"move player={self.seat + 1}")
        return int(event.split("square=")[1].split()[0])


class Mcts:
    """OpenSpiel's bot, with one random rollout a simulation and its solver on."""

    def __init__(self, board: Board, seed: int) -> None:
        import pyspiel

        if board.name == "15x15x5":
            self.game = pyspiel.load_game("gomoku")
        else:
            sizes = {"m": board.columns, "n": board.rows, "k": board.line}
            self.game = pyspiel.load_game("mnk", sizes)
        self.evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        self.bot = pyspiel.MCTSBot(
            self.game, self.evaluator, 2.0, SIMULATIONS, 1000, True, seed, False
        )
        self.state = self.game.new_initial_state()
        self.board = board

    def start(self, seat: int, opening: list[int]) -> None:
        self.state = self.game.new_initial_state()
        for move in opening:
            self.tell(move)

    def tell(self, move: int) -> None:
        self.state.apply_action(move - 1)
        moves = [action + 1 for action in self.state.history()]
        if any(self.state.returns()) != self.board.last_move_wins(moves):
            raise RuntimeError(f"OpenSpiel's rules differ after {moves}")

    def choose(self) -> int:
        move = int(self.bot.step(self.state)) + 1
        self.tell(move)
        return move


def play(board: Board, players: list[Player], opening: list[int]) -> int | None:
    """The index of the winner, or None for a draw."""
    for seat, player in enumerate(players):
        player.start(seat, opening)
    moves = list(opening)
    while len(moves) < board.columns * board.rows:
        seat = len(moves) % 2
        move = players[seat].choose()
        if move in moves:
            raise RuntimeError(f"{move} was played twice, after {moves}")
        moves.append(move)
        players[1 - seat].tell(move)
        if board.last_move_wins(moves):
            return seat
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent", help="'mcts', or the path of another build")
    parser.add_argument("--build", default="target/release/tictactoe")
    parser.add_argument("--board", type=Board, default="15x15x5", metavar="CxRxK")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--think-time", type=int, default=200, metavar="MS")
    parser.add_argument("--first", action="store_true", help="never swap seats")
    parser.add_argument("--openings", action="store_true", help="a new one each pair")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    ours: Player = Build(args.build, args.board, args.think_time)
    theirs: Player
    if args.opponent == "mcts":
        theirs = Mcts(args.board, args.seed)
    else:
        theirs = Build(args.opponent, args.board, args.think_time)
    results: Counter[str] = Counter(won=0, drawn=0, lost=0)
    for game in range(args.games):
        rng = random.Random(f"{args.seed} {game // 2}")
        opening = args.board.opening(rng) if args.openings else []
        seat = 0 if args.first else game % 2
        winner = play(args.board, [theirs, ours] if seat else [ours, theirs], opening)
        result = {seat: "won", None: "drawn"}.get(winner, "lost")
        results[result] += 1
        print(f"game {game + 1}: {result} as Player {seat + 1}", flush=True)

    score = (results["won"] + results["drawn"] / 2) / args.games
    margin = 2 * math.sqrt(score * (1 - score) / args.games)
    print(f"{dict(results)}: score {score:.3f} +/- {margin:.3f}")


if __name__ == "__main__":
    main()
