"""The golf-ball series: misprints among 100 balls a day, published by Gemello Engineering AB. The dates are made up."""

from datetime import date, timedelta

FIRST_DAY = date(2026, 1, 1)
GOLF_BALLS = tuple(
    int(count)
    for count in """
    2 7 7 7 2 5 5 4 7 8 1 6 5 7 5 2 10 4 2 11 5 4 12 6 3 6 4 7 4 4
    7 4 5 9 5 11 3 6 3 8 11 9 7 5 10 8 12 9 11 7 9 6 4 8 12 7 13 9 9 7
    """.split()  # noqa: SIM905
)


def golf_balls_csv() -> bytes:
    rows = [f"{FIRST_DAY + timedelta(days=day)},100,{count}" for day, count in enumerate(GOLF_BALLS)]
    return "\n".join(["date,inspected,defective", *rows, ""]).encode()
