"""When a limit ends, as agents and providers put it in words."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1, "ms": 0.001}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_CUE = r"(?:try again|retry|resets?)"
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_DURATION = re.compile(rf"{_CUE} (?:in|after) ((?:{_AMOUNT},? ?(?:and )?)+)", re.IGNORECASE)
_TIME_OF_DAY = re.compile(
    rf"{_CUE} (?:at |on )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?P<year>\d{{4}}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>am|pm)(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"limit reached\|(\d{10})\b")
# A time of day leaves out the seconds.
_MARGIN = timedelta(minutes=1)
# A time of day that passed so recently means today, not tomorrow.
_JUST_PAST = timedelta(minutes=10)


def reset_time(text: str, now: datetime) -> datetime | None:
    """None if the text names no time. A time of day without a zone is this machine's."""
    text = " ".join(text.split())
    try:
        if found := _UNIX_TIME.search(text):
            return datetime.fromtimestamp(int(found[1]), UTC)
        if found := _DURATION.search(text):
            return now + _duration(found[1].lower())
        if found := _TIME_OF_DAY.search(text):
            return _next_time(found, now).astimezone(UTC) + _MARGIN
    except (ValueError, OverflowError, LookupError, OSError):  # No such date, or no such zone.
        pass
    return None


def _duration(text: str) -> timedelta:
    amounts = re.findall(_AMOUNT, text)
    return timedelta(seconds=sum(float(number) * _SECONDS.get(unit, _SECONDS[unit[0]]) for number, unit in amounts))


def _next_time(found: re.Match[str], now: datetime) -> datetime:
    zone = ZoneInfo(found["zone"]) if found["zone"] else None
    earliest = (now - _JUST_PAST).astimezone(zone).replace(tzinfo=zone)
    hour = int(found["hour"]) % 12 + (12 if found["half"].lower() == "pm" else 0)
    time = earliest.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if not found["month"]:
        return time if time >= earliest else time + timedelta(days=1)
    month = _MONTHS.index(found["month"].lower()) + 1
    year = int(found["year"] or earliest.year + (month < earliest.month))
    return time.replace(year=year, month=month, day=int(found["day"]))
