"""Plays the computer against a level, a build, a simple player or MCTS.

Each build runs as `--local --view bot`. docs/measuring.md has the method.
"""

import argparse
import math
import os
import random
import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from threading import Lock
from typing import Protocol

SIMULATIONS = 10_000
LEVELS = ["easy", "medium", "hard", "advanced", "basic", "book"]
# Half a logit: a search gives the side to move between 38% and 62%.
EVEN = 100
# The sequential test tells a score this far above the target from one as far below,
# and is wrong one time in twenty.
RESOLUTION = 0.02
CLEAR = math.log(19)
# Fewer pairs than this say too little of their own variance.
LEAST_PAIRS = 20
MAX_OPENINGS = 1000


class Board:
    """The rules, kept apart from both players so that neither is the referee."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_exact = name.endswith("-exact")
        sizes = name.removesuffix("-exact").split("x")
        self.columns, self.rows, self.line = map(int, sizes)

    def runs(self, move: int, held: set[int]) -> list[int]:
        """The unbroken lines that `move` would make with those squares."""
        row, column = divmod(move - 1, self.columns)

        def beyond(down: int, right: int) -> int:
            r, c, count = row + down, column + right, 0
            while 0 <= c < self.columns and r * self.columns + c + 1 in held:
                r, c, count = r + down, c + right, count + 1
            return count

        ways = (0, 1), (1, 0), (1, 1), (1, -1)
        return [1 + beyond(d, r) + beyond(-d, -r) for d, r in ways]

    def lines(self) -> Iterator[set[int]]:
        """Every set of squares that wins when one player fills it."""
        last = self.line - 1
        for start in range(self.columns * self.rows):
            row, column = divmod(start, self.columns)
            for down, right in (0, 1), (1, 0), (1, 1), (1, -1):
                fits = 0 <= column + last * right < self.columns
                if fits and row + last * down < self.rows:
                    step = down * self.columns + right
                    yield {start + 1 + n * step for n in range(self.line)}

    def last_move_wins(self, moves: list[int]) -> bool:
        runs = self.runs(moves[-1], set(moves[::-2]))
        return self.line in runs if self.is_exact else max(runs) >= self.line

    def openings(self, rng: random.Random) -> Iterator[list[int]]:
        """Three to six marks, within seven rows and columns of each other.

        Their rows and columns add up to an odd number, and the tuner's never do.
        """
        for _ in range(MAX_OPENINGS):
            top = rng.randrange(max(1, self.rows - 6))
            left = rng.randrange(max(1, self.columns - 6))
            rows = range(top, min(self.rows, top + 7))
            columns = range(left, min(self.columns, left + 7))
            marks = rng.sample(
                [(r, c) for r in rows for c in columns], rng.randint(3, 6)
            )
            if sum(map(sum, marks)) % 2:
                yield [row * self.columns + column + 1 for row, column in marks]
        raise SystemExit("hardly any opening on this board is even: try --empty")


class Player(Protocol):
    def start(self, seat: int, opening: list[int]) -> None:
        """Begins a game as player 0 or 1."""

    def tell(self, move: int) -> None:
        """Takes the opponent's move. Positions are numbered from 1."""

    def choose(self) -> int:
        """Gives its own move."""


def wait_for_cpu_seconds(process: subprocess.Popen[str]) -> float:
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


class Build:
    """One build of the product."""

    def __init__(self, binary: str, level: str, board: Board, think_time: int) -> None:
        flags = ["--local", "--menu", "--view", "bot", "--think-time", str(think_time)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [binary, *flags], stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.level = level
        self.board = board
        self.seat = 0

    def close(self) -> float:
        """Ends it, and gives the seconds of CPU that it has used."""
        self.send("quit")
        return wait_for_cpu_seconds(self.process)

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
        self.send(f"play computer {self.level} {order} {self.board.name} {moves}")
        self.read("start")

    def tell(self, move: int) -> None:
        self.send(str(move))

    def choose(self) -> int:
        event = self.read(f"move player={self.seat + 1}")
        return int(event.split("square=")[1].split()[0])

    def is_even(self, opening: list[int]) -> bool:
        self.start(1 - len(opening) % 2, opening)
        self.send("hint")
        hint = dict(pair.split("=") for pair in self.read("hint").split()[1:])
        if hint["exact"] == "yes":
            return hint["outlook"] == "draw"
        return abs(int(hint["score"])) <= EVEN


class Line:
    """Fills one straight line after another, and never looks at the other's marks."""

    def __init__(self, board: Board, seed: int) -> None:
        self.board = board
        self.rng = random.Random(seed)
        self.theirs: set[int] = set()
        self.mine: set[int] = set()
        self.line: list[int] = []

    def start(self, seat: int, opening: list[int]) -> None:
        self.mine, self.theirs = set(opening[seat::2]), set(opening[1 - seat :: 2])
        self.line = []

    def tell(self, move: int) -> None:
        self.theirs.add(move)

    def choose(self) -> int:
        board = self.board
        while not self.line or self.line[0] in self.theirs | self.mine:
            row, column = (self.rng.randrange(n) for n in (board.rows, board.columns))
            down, right = self.rng.choice([(0, 1), (1, 0), (1, 1), (1, -1)])
            squares = [(row + n * down, column + n * right) for n in range(board.line)]
            if all(r < board.rows and 0 <= c < board.columns for r, c in squares):
                moves = [r * board.columns + c + 1 for r, c in squares]
                self.line = [m for m in moves if m not in self.theirs | self.mine]
        self.mine.add(self.line[0])
        return self.line.pop(0)


class Greedy:
    """Makes a five, blocks a four, and otherwise lengthens its own longest line."""

    def __init__(self, board: Board, seed: int) -> None:
        self.board = board
        self.lines = list(board.lines())
        self.rng = random.Random(seed)
        self.theirs: set[int] = set()
        self.mine: set[int] = set()

    def start(self, seat: int, opening: list[int]) -> None:
        self.mine, self.theirs = set(opening[seat::2]), set(opening[1 - seat :: 2])

    def tell(self, move: int) -> None:
        self.theirs.add(move)

    def choose(self) -> int:
        board, taken = self.board, self.mine | self.theirs
        free = [n for n in range(1, board.columns * board.rows + 1) if n not in taken]
        # For each square: the best that it does for one line, and for all together.
        worth = dict.fromkeys(free, (0.0, 0))
        for line in self.lines:
            mine, theirs = len(line & self.mine), len(line & self.theirs)
            if theirs == 0 or (theirs, mine) == (board.line - 1, 0):
                # A block is worth less than a five, and more than a four.
                value = theirs - 0.5 if theirs else mine
                for square in line - taken:
                    best, total = worth[square]
                    worth[square] = max(best, value), total + mine * mine
        move = max(free, key=lambda square: (worth[square], self.rng.random()))
        self.mine.add(move)
        return move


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


@dataclass
class Match:
    """The results so far, which every worker adds to."""

    args: argparse.Namespace
    started: int = 0
    verdict: str | None = None
    pairs: list[float] = field(default_factory=list)
    results: Counter[float] = field(default_factory=Counter)
    cpu: Counter[str] = field(default_factory=Counter)
    lock: Lock = field(default_factory=Lock)

    def judge(self) -> str | None:
        """Wald's sequential test, by the log-likelihood ratio of above to below."""
        if self.args.target is None or len(self.pairs) < LEAST_PAIRS:
            return None
        lead = sum(self.pairs) - len(self.pairs) * self.args.target
        ratio = 2 * RESOLUTION * lead / max(statistics.variance(self.pairs), 0.01)
        step = math.copysign(RESOLUTION, ratio)
        likelier, other = self.args.target + step, self.args.target - step
        clear = f"that is clearly more like {likelier:.2f} than {other:.2f}"
        return clear if abs(ratio) >= CLEAR else None

    def next_pair(self) -> int | None:
        with self.lock:
            if 2 * self.started >= self.args.games or self.verdict:
                return None
            self.started += 1
            return self.started

    def work(self, worker: int) -> None:
        """Plays each opening with both colours. One side thinks at a time."""
        args, seed = self.args, 1000 * self.args.seed + worker
        with ExitStack() as stack:

            def build(side: str, binary: str, level: str) -> Build:
                player = Build(binary, level, args.board, args.think_time)
                stack.callback(lambda: self.note_cpu(side, player.close()))
                return player

            ours = build("ours", args.build, args.level)
            judge = build("judging openings", args.build, "advanced")
            theirs: Player
            if args.opponent == "mcts":
                theirs = Mcts(args.board, seed)
            elif args.opponent == "line":
                theirs = Line(args.board, seed)
            elif args.opponent == "greedy":
                theirs = Greedy(args.board, seed)
            elif args.opponent in LEVELS:
                theirs = build("theirs", args.build, args.opponent)
            else:
                theirs = build("theirs", args.opponent, args.level)
            for number in iter(self.next_pair, None):
                openings = args.board.openings(random.Random(f"{args.seed} {number}"))
                opening = [] if args.empty else next(filter(judge.is_even, openings))
                scores = []
                for seat in (0, 0) if args.first else (0, 1):
                    players: list[Player] = [theirs, ours] if seat else [ours, theirs]
                    winner = play(args.board, players, opening)
                    scores.append(0.5 if winner is None else float(winner == seat))
                with self.lock:
                    self.results.update(scores)
                    self.pairs.append(sum(scores) / 2)
                    self.verdict = self.verdict or self.judge()
                    print(f"pair {number}: {scores}", flush=True)

    def note_cpu(self, side: str, seconds: float) -> None:
        with self.lock:
            self.cpu[side] += round(1000 * seconds)

    def report(self) -> None:
        won, drawn, lost = (self.results[score] for score in (1.0, 0.5, 0.0))
        score = statistics.mean(self.pairs)
        margin = 2 * statistics.pstdev(self.pairs) / math.sqrt(len(self.pairs))
        print(f"won {won}, drawn {drawn}, lost {lost}: {score:.3f} +/- {margin:.3f}")
        if self.verdict:
            print(self.verdict)
        for side, milliseconds in self.cpu.items():
            print(f"CPU, {side}: {milliseconds / 1000:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent", help="a level, line, greedy, mcts or a build")
    parser.add_argument("--level", choices=LEVELS, default="advanced")
    parser.add_argument("--build", default="target/release/tictactoe")
    parser.add_argument("--board", type=Board, default="15x15x5", metavar="CxRxK")
    parser.add_argument("--games", type=int, default=400, help="at most")
    parser.add_argument("--think-time", type=int, default=100, metavar="MS")
    parser.add_argument("--first", action="store_true", help="never swap seats")
    parser.add_argument("--empty", action="store_true", help="play no opening")
    parser.add_argument("--seed", type=int, default=1)
    stop = parser.add_mutually_exclusive_group()
    stop.add_argument(
        "--target",
        type=float,
        default=0.5,
        help="stop once it is clear which side of this the score leans to",
    )
    stop.add_argument(
        "--all",
        dest="target",
        action="store_const",
        const=None,
        help="never stop early",
    )
    match = Match(parser.parse_args())
    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(match.work, range(cores)))
    match.report()


if __name__ == "__main__":
    main()
