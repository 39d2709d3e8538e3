"""Words that say little of a text's subject. They are indexed, so phrases find them, but never required."""

_ENGLISH = """
a about above after again against all also am an and any anyone anything are as at be because been before
being below between both but by can could did do does doing done during each either else etc ever few for
from further had has have having he her here hers him his how however i if in into is it its itself just may
me might more most much must my neither no nor not now of off on once only onto or other our ours out over
own per please same shall she should so some such than that the their theirs them then there these they this
those through thus to too under until up upon us very via was we were what when where whether which while who
whom whose why will with within without would yet you your yours http https www
"""

_CHINESE = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 么 之 其 所 是 在 有 和 与 及 或 而 且 并 但 也 都 就 又 还 很 更 被 把 让 给
对 从 向 于 以 为 由 因 这 那 此 该 各 每 个 些 等 我 你 他 她 它 谁 哪 啥 几 请 会 能 要 将 已 中
我们 你们 他们 她们 它们 自己 这个 那个 这些 那些 这样 那样 这里 那里 一个 一些 一种 以及 或者 并且 而且 但是
因为 所以 如果 虽然 然后 对于 关于 由于 可以 已经 就是 还是 是否 什么 怎么 怎样 如何 为何 为什么 怎么样 什么样
哪个 哪些 哪里 哪儿 哪种 哪一 多少 何时 何处 请问 有关 其中 非常
"""

STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split())

# In capitals these are subjects of their own.
ACRONYMS = frozenset({"IT", "US", "WHO", "CAN"})
