"""Chinese words, by jieba.

Its whole dictionary takes 70 MB and a second to load in every process. Here the words that start with a
character are loaded when that character is first met. So jieba neither writes nor trusts its cache file,
which it would keep in the shared temp folder.
"""

import re
import threading
import warnings
from collections import defaultdict
from functools import cache, lru_cache
from io import BytesIO

_TOTAL_FREQUENCY = 60_101_967  # of the dictionary in jieba 0.42.1, which is pinned
_SAME_START = re.compile(r"(.).*\n(?:\1.*\n)*")


class _Dictionary:
    def __init__(self) -> None:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            warnings.filterwarnings("ignore", ".*pkg_resources")
            import jieba
        self.tokenizer = jieba.Tokenizer()
        self.tokenizer.total, self.tokenizer.initialized = _TOTAL_FREQUENCY, True
        self._unread: defaultdict[str, bytes] = defaultdict(bytes)
        self._lock = threading.Lock()
        with self.tokenizer.get_dict_file() as file:
            for lines in _SAME_START.finditer(file.read().decode()):
                self._unread[lines[1]] += lines[0].encode()

    def load(self, text: str) -> None:
        if not self._unread.keys().isdisjoint(text):
            with self._lock:
                for character in self._unread.keys() & set(text):
                    self.tokenizer.FREQ.update(self.tokenizer.gen_pfdict(BytesIO(self._unread[character]))[0])
                    del self._unread[character]


_dictionary = cache(_Dictionary)


def chinese_words(run: str) -> list[str]:
    """A run cut into dictionary words. Guessing at unknown ones would cut a query and a text differently."""
    if len(run) == 1:
        return [run]
    dictionary = _dictionary()
    dictionary.load(run)
    return list(dictionary.tokenizer.cut(run, HMM=False))


@lru_cache(maxsize=20_000)
def inner_words(word: str) -> tuple[tuple[int, str], ...]:
    """The dictionary words within a longer one, with their offsets: 数据 and 结构 in 数据结构."""
    if len(word) < 3:
        return ()
    dictionary = _dictionary()
    dictionary.load(word)
    return tuple(
        (start, word[start : start + size])
        for size in range(2, min(len(word), 5))
        for start in range(len(word) - size + 1)
        if dictionary.tokenizer.FREQ.get(word[start : start + size])
    )
