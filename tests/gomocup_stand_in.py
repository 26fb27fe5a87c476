#!/usr/bin/env python3
"""A Gomocup engine for tests: it checks what it is told, and plays the first free point."""

import sys

taken = set()
side = 0
settings = {}


def take(point):
    if point in taken:
        print(f"ERROR {point} is taken", flush=True)
    taken.add(point)


def move():
    if settings.get("timeout_turn") != "7":
        print(f"ERROR the think time is not 7: {settings}", flush=True)
    points = (f"{x},{y}" for y in range(side) for x in range(side))
    point = next(point for point in points if point not in taken)
    take(point)
    print(f"MESSAGE thinking\n{point}", flush=True)


for line in sys.stdin:
    match line.split():
        case ["START", size]:
            side = int(size)
            taken.clear()
            print("OK", flush=True)
        case ["INFO", key, value]:
            settings[key] = value
        case ["BOARD"]:
            owners = []
            for mark in iter(input, "DONE"):
                point, owner = mark.rsplit(",", 1)
                take(point)
                owners.append(owner)
            if owners[-1] != "2":
                print("ERROR the last mark is not the opponent's", flush=True)
            move()
        case ["TURN", point]:
            take(point)
            move()
        case ["END"]:
            break
        case _:
            print(f"UNKNOWN {line}", flush=True)
