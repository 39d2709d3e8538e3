import logging
import re

# The one-time links' secret parts, and passwords inside addresses of servers.
SECRETS = re.compile(r"(?<=/setup/)[^/\s]+|(?<=/password/set/)\S+|(?<=:)[^:/@\s]+(?=@)|(?<=[?&]code=)[^&\s]+")


class Formatter(logging.Formatter):
    """Log lines with the secrets taken out, from tracebacks too."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub("…", super().format(record))
