"""Small files whose right answers are plain from how they are made."""

from datetime import date, datetime, timedelta


def daily(before=5, after=20, heading="date,inspected,defective"):
    """Sixty days of 200 units, with a step on 9 Feb 2026."""
    days = [date(2026, 1, 1) + timedelta(days=day) for day in range(60)]
    rows = [f"{day},200,{(before if day < date(2026, 2, 9) else after) + day.day % 3 - 1}" for day in days]
    return "\n".join([heading, *rows]).encode()


def log(persistent="Cracked", false="Contact", line_heading="line", lines=("East", "West")):
    """2,000 units: 100 fail all three attempts, 200 fail once and then pass, and the rest pass first time."""
    rows = [f"time,serial,result,{_quoted(line_heading)}"]
    for unit in range(2000):
        results = [persistent] * 3 if unit % 20 == 0 else [false, "PASS"] if unit % 10 == 1 else ["PASS"]
        for attempt, result in enumerate(results):
            moment = datetime(2026, 3, 2) + timedelta(minutes=18 * unit + attempt)
            rows.append(f"{moment},SN{unit:05},{_quoted(result)},{_quoted(lines[unit // 20 % 2])}")
    return "\n".join(rows).encode()


def _quoted(text):
    return '"' + text.replace('"', '""') + '"'
