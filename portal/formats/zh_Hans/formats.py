"""Django pads the month with a zero here, which nobody writes."""

MONTH_DAY_FORMAT = "n月j日"
